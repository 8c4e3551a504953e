"""What every problem with a bonded sheet or plate says of it."""

from frpbench import Assumption, Column, Derived, Estimate, Rule, agree, amount, optional
from frpbench_members.shared import materials

THICKNESS = Column(
    "tf",
    "total FRP thickness",
    "mm",
    low=0.01,
    high=30,
    aliases="t | tp | tfrp | ntf | thickness | FRP thickness | plate thickness | sheet thickness | "
    "total thickness | thickness of FRP",
)
WIDTH = Column(
    "bf",
    "width of the FRP",
    "mm",
    low=2,
    high=5000,
    aliases="bp | wf | bfrp | FRP width | plate width | sheet width | bond width | width of FRP",
)
MODULUS = materials.EF.also_spelt("Ep | plate modulus")
STIFFNESS = Derived("Et", "axial stiffness for unit width", "N/mm", lambda Ef, tf: 1000 * Ef * tf)

THICKNESS_FROM_PLIES = Estimate("tf", "t_ply*plies.", lambda t_ply, plies: t_ply * plies, exact=True)
PLIES_AGREE = [
    Rule("tf must be the total thickness, t_ply*plies", lambda tf, t_ply, plies: agree(tf, t_ply * plies, 0.05)),
    Rule("tf must be the total thickness, and no less than t_ply", lambda tf, t_ply: tf >= 0.95 * t_ply),
    Rule("plies must be above 0, as the FRP has a thickness", lambda plies, tf: (plies > 0) | (tf == 0)),
]
THIN_PLIES = Rule("tf is under 0.1 mm a ply: it may be one ply's thickness", lambda tf, plies: tf >= 0.1 * plies)
# The range of validity of ACI 440.2R-17, for FRP that relies on its bond.
SOUND_CONCRETE = "concrete strong enough to bond to: fc >= 17"

NO_GROOVE = (amount("d_groove", "depth of a groove", "mm", aliases="dg | hg | groove depth"), "d_groove = 0")
ON_THE_SURFACE = Assumption(
    "The FRP is bonded to the surface, with no anchor or groove.",
    [
        (
            optional("anchored", "presence of anchors", categories=materials.YES_OR_NO, aliases="anchor"),
            "anchored = 'no'",
        ),
        (amount("anchors", "number of anchors", aliases="number of anchors"), "anchors = 0"),
        NO_GROOVE,
    ],
)

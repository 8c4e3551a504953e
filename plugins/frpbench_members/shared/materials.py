"""Columns that describe concrete, FRP and the load in the same way in every problem."""

from dataclasses import replace

from frpbench import Array, Column, Estimate, Rule, agree, amount, optional, spelt

_FIBRES = {
    "CFRP": "C | carbon | CF | carbon fibre | carbon fiber | carbon FRP",
    "GFRP": "G | glass | GF | E-glass | S-glass | glass fibre | glass fiber | glass FRP",
    "AFRP": "A | aramid | AF | Kevlar | aramid fibre | aramid fiber | aramid FRP",
    "BFRP": "B | basalt | BF | basalt fibre | basalt fiber | basalt FRP",
    "HM-CFRP": "HM CFRP | HCFRP | UHM CFRP | HM carbon | high-modulus carbon | high-modulus CFRP",
    "other": "hybrid | HFRP | PET | PEN | PBO | flax | jute | hemp | natural",
}
FIBRES = {
    fibre: [*spelt(spellings), *(f"{fibre} {form}" for form in ("sheet", "fabric", "wrap", "plate", "bar", "bars"))]
    for fibre, spellings in _FIBRES.items()
}
SHAPES = {
    "circular": "C | circle | round | cylinder | cylindrical",
    "rectangular": "R | rectangle | rect | square | S | prism",
    "other": "T | I | L | T-beam | I-beam | flanged | hollow | elliptical | oval",
}
YES_OR_NO = {"no": spelt("N | none | without | false | 0"), "yes": spelt("Y | with | true | 1")}

FC = Column(
    "fc",
    "concrete cylinder strength",
    "MPa",
    low=1,
    high=300,
    aliases="f'c | fc' | fcp | fcm | fcyl | concrete strength | compressive strength | cylinder strength | "
    "concrete compressive strength | compressive strength of concrete",
    symbol="f′_c",
)
EF = Column(
    "Ef",
    "FRP modulus",
    "GPa",
    low=0.5,
    high=1000,
    aliases="Efrp | E | Ecfrp | Egfrp | modulus | FRP modulus | elastic modulus | modulus of elasticity | "
    "tensile modulus | Young's modulus | FRP elastic modulus | elastic modulus of FRP",
)
FFU = optional(
    "ffu",
    "FRP tensile strength, from coupons or the maker",
    "MPa",
    low=20,
    high=10000,
    aliases="ffrp | ff | fu | ffrpu | fcfrp | fgfrp | FRP strength | FRP tensile strength | coupon strength | "
    "tensile strength of FRP | ultimate tensile strength",
)
EPS_FU = optional(
    "eps_fu",
    "FRP coupon rupture strain",
    "fraction",
    low=0.001,
    high=0.15,
    aliases="efu | eps_frp,u | eps_frp | coupon strain | ultimate tensile strain | FRP ultimate strain",
)
FIBRE = optional(
    "fibre",
    "fibre type",
    categories=FIBRES,
    aliases="fiber | fibre type | fiber type | FRP | FRP type | type of FRP | type of fibre | type of fiber",
)
PLIES = amount(
    "plies",
    "number of plies",
    high=100,
    aliases="n | nf | layers | n_layers | n_plies | number of layers | number of plies | no. of layers | "
    "no. of plies | FRP layers | ply count | ply | layer | nl | n_ply | n_layer | nfrp | layer number | "
    "number of FRP layers | number of FRP plies | no. of FRP layers | no. of FRP plies",
    symbol="n_f",
)
T_PLY = amount(
    "t_ply",
    "thickness of one ply",
    "mm",
    high=20,
    # Papers write t and tf for one ply and for all of them, so where plies are given the user must say which.
    aliases="t | tf | tfrp | thickness | FRP thickness | thickness of FRP | sheet thickness | "
    "t_layer | t1 | ply thickness | layer thickness | thickness per ply | thickness per layer | "
    "t per ply | t per layer | tf per ply | tf per layer | single layer thickness",
)
SHAPE = optional(
    "shape",
    "shape of the section",
    categories=SHAPES,
    aliases="section shape | section type | cross-section shape | cross-section type",
)
HEIGHT = optional(
    "H",
    "height of the specimen",
    "mm",
    low=20,
    high=30000,
    aliases="L | height | specimen height | column height | column length | specimen length",
)
DIAMETER = Column(
    "D",
    "diameter",
    "mm",
    low=20,
    high=5000,
    aliases="diameter | dia | specimen diameter | column diameter | cylinder diameter",
)
SHORT_SIDE = Column(
    "b", "shorter side", "mm", low=15, high=5000, aliases="width | breadth | section width | short side"
)
LONG_SIDE = replace(
    SHORT_SIDE, name="h", meaning="longer side", aliases="depth | section depth | section height | long side"
)
ECCENTRICITY = amount(
    "e",
    "eccentricity of the load",
    "mm",
    high=5000,
    aliases="ecc | e0 | ex | ei | eccentricity | load eccentricity | initial eccentricity",
)
ECCENTRICITY_RATIO = amount(
    "e_ratio",
    "eccentricity over the depth in bending",
    "fraction",
    high=5,
    aliases="e/D | e/h | e/t | EoverD | eccentricity ratio | relative eccentricity",
    symbol="e/h_bend",
)
RHO = Column(
    "rho",
    "ratio of longitudinal FRP bars",
    "fraction",
    low=0.0004,
    high=0.1,
    aliases="rho_f | rho_l | rho_frp | rho_fl | RhoEf | reinforcement ratio | FRP ratio | "
    "longitudinal reinforcement ratio | FRP reinforcement ratio",
    symbol="ρ_f",
)
AF = Column(
    "Af",
    "total area of longitudinal FRP bars",
    "mm2",
    low=1,
    high=1e6,
    aliases="Afrp | Afl | bar area | FRP area | reinforcement area | area of FRP bars",
)
STEEL_AREA = amount("As", "area of longitudinal steel", "mm2", aliases="Ast | Asl | steel area")


def is_not_steel(modulus: Array, strength: Array) -> Array:
    """FRP as stiff as steel is well over 1,000 MPa strong."""
    return (modulus < 185) | (modulus > 215) | (strength >= 800)


# Databases of FRP bars often keep the steel control specimens.
NOT_STEEL = Rule(
    "Ef near 200 GPa with ffu under 800 MPa is a steel bar, not FRP",
    lambda Ef, ffu: is_not_steel(Ef, ffu),
)
STIFF_GLASS = Rule("GFRP bars with a modulus over 100 GPa", lambda Ef, fibre: (fibre != "GFRP") | (Ef <= 100))
# The range of validity of ACI CODE-440.11-22.
GLASS_BARS = "GFRP bars: fibre == 'GFRP'"
NO_CYCLES = (amount("cycles", "number of load or weathering cycles", aliases="freeze-thaw cycles"), "cycles = 0")
BAR_DIAMETER = Column("db", "diameter of the bar", "mm", low=2, high=80, aliases="d_bar | bar diameter | bar dia")

STRENGTH_FROM_STRAIN = Estimate("ffu", "1000*Ef*eps_fu.", lambda Ef, eps_fu: 1000 * Ef * eps_fu, exact=True)
# A maker guarantees the strength and the strain apart, and gives the mean modulus.
STRAIN_AGREES = Rule(
    "ffu must be within 30% of 1000*Ef*eps_fu", lambda ffu, Ef, eps_fu: agree(ffu, 1000 * Ef * eps_fu, 0.3)
)

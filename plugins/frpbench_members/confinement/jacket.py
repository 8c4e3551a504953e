"""What wrapped cylinders and wrapped prisms share: the jacket's columns, its estimates and the assumptions."""

from dataclasses import replace

import numpy as np

from frpbench import (
    Array,
    Assumption,
    Column,
    Derived,
    Estimate,
    Feature,
    Range,
    Ratio,
    Rule,
    agree,
    amount,
    numbered,
    optional,
)
from frpbench_members.shared import materials, statics
from frpbench_members.shared.concrete import concrete_modulus

# Lam and Teng's averages of hoop rupture strain over coupon strain.
STRAIN_EFFICIENCY = {"CFRP": 0.586, "GFRP": 0.624, "AFRP": 0.851, "HM-CFRP": 0.788}


def strain_efficiency(fibre: Array) -> Array:
    return numbered(fibre, STRAIN_EFFICIENCY)


def wrapped_share(bf: Array, sf: Array) -> Array:
    """The share of the height that strips cover: all of it where no gap is given."""
    return np.where(sf > 0, bf / (bf + sf), 1.0)


def shows_confinement(fcc: Array, fco: Array) -> Array:
    """A few wrapped specimens are weaker than their controls. If most of a table is, it holds something else."""
    is_weaker = fcc < fco
    return ~is_weaker | (is_weaker.sum() < max(10, 0.75 * len(fcc)))


FCC = Column(
    "fcc",
    "confined strength",
    "MPa",
    low=1,
    high=1000,
    aliases="f'cc | fcc' | fcc,exp | fcc,test | confined strength | confined concrete strength | "
    "confined compressive strength",
    symbol="f′_cc",
)
KS = Ratio(
    "Ks",
    "strength gain",
    "fco",
    aliases="fcc/fco | f'cc/f'co | fcc/fc | strength ratio | confinement coefficient | "
    "lateral confinement coefficient | strength enhancement ratio",
)
STRIP_GAP = amount(
    "sf",
    "clear gap between strips",
    "mm",
    high=5000,
    aliases="s_frp | strip spacing | strip gap | clear spacing | FRP spacing | spacing of strips",
)
STEEL_RATIO = amount(
    "rho_g",
    "ratio of longitudinal steel",
    "fraction",
    high=0.1,
    aliases="rho_s | rho_l | rho_sc | rho_sl | steel ratio | longitudinal steel ratio | "
    "reinforcement ratio | longitudinal reinforcement ratio",
)

COLUMNS = [
    Column(
        "t",
        "total jacket thickness",
        "mm",
        high=50,
        low_allowed=True,
        aliases="tf | tfrp | tj | ntf | nt | t_total | thickness | total thickness | FRP thickness | "
        "jacket thickness | wrap thickness | total FRP thickness | thickness of FRP | "
        "total thickness of FRP",
    ),
    replace(
        materials.FC,
        name="fco",
        symbol="f′_co",
        meaning="unconfined strength",
        aliases="f'co | fco' | fc0 | f'c0 | fc | unconfined strength | unconfined concrete strength | "
        "unconfined compressive strength | f'c | fc' | concrete strength",
    ),
    materials.EF.also_spelt("Ej | jacket modulus"),
    materials.FFU,
    optional(
        "eps_h",
        "hoop strain in the jacket at rupture",
        "fraction",
        low=0.0004,
        high=0.15,
        known_in_design=False,
        # Papers write eps_frp for this and for the coupon strain, so both list it and the user must choose.
        aliases="eps_h,rup | eps_hu | eps_rup | eps_ju | eh,rup | eps_frp | hoop strain | rupture strain | "
        "hoop rupture strain | ultimate hoop strain",
    ),
    materials.FIBRE,
    materials.HEIGHT,
    materials.PLIES,
    materials.T_PLY,
    materials.EPS_FU,
    optional(
        "bf",
        "width of the wrap, or of one strip",
        "mm",
        low=1,
        high=30000,
        aliases="wf | strip width | wrap width | FRP width",
    ),
    STRIP_GAP,
]
INPUTS = ["t", "fco", "Ef", "ffu", "eps_h", "fibre", "H", "plies"]

PRESUMED = {"fibre": ("GFRP", Range("a modulus that is too low for carbon: Ef <= 35"))}
THRESHOLD = "the threshold of confinement, below which no gain is allowed"

K_EPS = Derived("k_eps", "strain efficiency of the fibre", "", strain_efficiency)

ESTIMATES = [
    Estimate("t", "t_ply*plies.", lambda t_ply, plies: t_ply * plies, exact=True),
    materials.STRENGTH_FROM_STRAIN,
    Estimate("Ef", "ffu/eps_fu/1000.", lambda ffu, eps_fu: ffu / eps_fu / 1000, exact=True),
    Estimate(
        "eps_h",
        "k_eps*ffu/(1000*Ef), where the fibre has a known strain efficiency k_eps.",
        lambda ffu, Ef, fibre: strain_efficiency(fibre) * ffu / (1000 * Ef),
    ),
    Estimate(
        "ffu",
        "1000*Ef*eps_h/k_eps, where the fibre has a known strain efficiency k_eps.",
        lambda eps_h, Ef, fibre: 1000 * Ef * eps_h / strain_efficiency(fibre),
    ),
]

RULES = [
    Rule("fcc is below fco in most tests: the column may be a shape factor, a strain or Ks", shows_confinement),
    Rule("t must be 0, or at least 0.01 mm", lambda t: (t == 0) | (t >= 0.01)),
    Rule("t must be the total thickness, t_ply*plies", lambda t, t_ply, plies: agree(t, t_ply * plies, 0.05)),
    Rule("t must be the total thickness, and no less than t_ply", lambda t, t_ply: (t == 0) | (t >= 0.95 * t_ply)),
    Rule("plies must be 0 just where t is 0", lambda plies, t: (plies == 0) == (t == 0)),
    materials.STRAIN_AGREES,
    Rule(
        "bf must cover the height, as a partial wrap is outside this problem",
        lambda bf, H, sf=None: (bf >= 0.8 * H) | ~np.isnan(sf),
    ),
]

WARNINGS = [
    Rule("the hoop rupture strain is below 0.2% or above 4%", lambda eps_h: (eps_h >= 0.002) & (eps_h <= 0.04)),
    Rule(
        "the hoop rupture strain is over 1.25 times the coupon strain",
        lambda eps_h, ffu, Ef: eps_h <= 1.25 * ffu / (1000 * Ef),
    ),
    Rule("t is under 0.1 mm a ply: it may be one ply's thickness, not the total", lambda t, plies: t >= 0.1 * plies),
]

STEEPEST_GAIN = 7.5  # Mohr-Coulomb's, at a friction angle of 50 degrees. Concrete has about 37, which gives 4.1


def jacket_can_hold(fcc: Array, fco: Array, ffu: Array, t: Array, width: Array) -> Array:
    """Across the section's least width, the pressure cannot exceed what breaks the jacket."""
    pressure = 2 * statics.OVER_GUARANTEED * ffu * t / width
    return fcc <= statics.STRONGER_CONCRETE * fco + STEEPEST_GAIN * pressure


TOO_STRONG = "fcc needs more pressure than the jacket can give before it breaks: t may be one ply's thickness"
NO_WEAKER = Rule(
    "the confined strength is below the unconfined, by more than the 15% that concrete may vary",
    lambda fcc, fco: fcc >= statics.WEAKER_CONCRETE * fco,
)

ASSUMPTIONS = [
    Assumption(
        "A concentric load.", [(materials.ECCENTRICITY, "e = 0"), (materials.ECCENTRICITY_RATIO, "e_ratio = 0")]
    ),
    Assumption(
        "Plain concrete, with no steel bars, ties or tube.",
        [
            (STEEL_RATIO, "rho_g = 0"),
            (materials.STEEL_AREA, '"As" = 0'),
            (
                amount(
                    "rho_t",
                    "ratio of steel ties",
                    "fraction",
                    aliases="rho_v | rho_sv | rho_st | rho_sh | tie ratio | stirrup ratio | hoop steel ratio",
                ),
                "rho_t = 0",
            ),
            (amount("s", "spacing of steel ties", "mm", aliases="tie spacing | stirrup spacing"), "s = 0"),
            (amount("fy", "yield strength of steel", "MPa", aliases="fyl | fyh | yield strength"), "fy = 0"),
            (amount("t_steel", "thickness of a steel tube", "mm", aliases="steel tube thickness"), "t_steel = 0"),
        ],
    ),
    Assumption(
        "A full wrap, with its fibres in the hoop direction.",
        [
            (STRIP_GAP, "sf = 0"),
            (
                optional(
                    "wrap",
                    "extent of the wrap",
                    categories={
                        "full": "fully | fully wrapped | full wrap | continuous | complete",
                        "partial": "partially | partially wrapped | partial wrap | strips | strip | spiral",
                    },
                    aliases="wrapping | wrapping scheme | wrap scheme | wrap configuration",
                ),
                "wrap = 'full'",
            ),
            (
                # Authors measure it from the hoop or from the axis, so only an inclined fibre is sure to break this.
                amount(
                    "angle",
                    "angle of the fibres in degrees",
                    low=-180,
                    aliases="fibre angle | fiber angle | winding angle",
                ),
                "(angle = 0 OR angle = 90)",
            ),
        ],
    ),
    Assumption(
        "A solid section.",
        [(amount("D_void", "diameter of a void", "mm", aliases="inner diameter | void diameter"), "D_void = 0")],
    ),
]

FEATURES = [
    Feature("actual confinement ratio", lambda fl_actual, fco: fl_actual / fco, trend=1),
    Feature("nominal confinement ratio", lambda fl_nominal, fco: fl_nominal / fco, trend=1),
    Feature("jacket stiffness over fco", lambda K, fco: K / fco),
    Feature("hoop rupture strain", lambda eps_h: eps_h),
    Feature("fco over the concrete's modulus", lambda fco: fco / concrete_modulus(fco)),
]

EXAMPLE: dict[str, float | str] = {"t": 0.501, "plies": 3, "fco": 35, "Ef": 230, "ffu": 3450, "eps_h": 0.009}
EXAMPLE |= {"fibre": "CFRP", "H": 300}

# The inputs of the equations' check values.
WORKED_CYLINDER = {"D": 150, "t": 0.334, "plies": 2, "Ef": 230, "ffu": 3450, "fco": 35, "eps_h": 0.009}
WORKED_PRISM: dict[str, float | str] = {"b": 150, "h": 225, "r": 25, "t": 0.501, "plies": 3, "Ef": 230, "ffu": 3450}
WORKED_PRISM |= {"fco": 35, "fibre": "CFRP"}

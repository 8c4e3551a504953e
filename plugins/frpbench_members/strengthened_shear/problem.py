"""The problem of a steel-reinforced beam with FRP bonded to its web, failing in shear."""

from dataclasses import replace

import numpy as np

from frpbench import (
    Array,
    Assumption,
    Column,
    Derived,
    Estimate,
    Feature,
    Problem,
    Range,
    Rule,
    agree,
    amount,
    numbered,
    optional,
)
from frpbench_members.shared import beams, failures, laminate, materials, statics, stirrups
from frpbench_members.shared.concrete import BRITTLENESS
from frpbench_members.shared.debonding import effective_length
from frpbench_members.strengthened_shear.equations import EXAMPLE, FREE_ENDS, equation

# Papers write rho_s for the main bars too, so a file that has both must say which is which.
STEEL_STIRRUPS = [
    replace(stirrups.RATIO, name="rho_s", meaning="ratio of steel stirrups", high=0.04).also_spelt("rho_v"),
    replace(stirrups.AREA, name="Asv", high=1e4),
    replace(stirrups.SPACING, high=3000).also_spelt("ss"),
    amount(
        "fys",
        "yield strength of the stirrups",
        "MPa",
        high=2000,
        aliases="fyv | fyt | fyw | fsy | fy,sv | stirrup strength | stirrup yield strength | "
        "yield strength of stirrups",
    ),
    amount("rho_fys", "stirrups' ratio times their yield strength", "MPa", high=40, aliases="rho_s fys | rho_sv fyv"),
]
BONDED_FRP = [
    Column(
        "scheme",
        "how the FRP is laid: on two sides, as a U, or as a closed wrap",
        categories={
            "side": "S | SB | sides | two sides | 2 sides | two-sided | side bonded | side bonding | II",
            "U": "U-wrap | U-wrapped | U-wrapping | U-jacket | U-jacketing | U-shaped | U-strip | UW | UJ",
            "wrap": "W | O | FW | CW | wrapped | wrapping | full | full wrap | fully wrapped | closed | closed wrap | "
            "complete | complete wrap | complete wrapping | completely wrapped",
        },
        aliases="wrapping scheme | strengthening scheme | FRP scheme | configuration | FRP configuration | "
        "wrap type | wrapping type",
    ),
    laminate.MODULUS,
    replace(materials.FFU, required=True),
    materials.EPS_FU,
    replace(laminate.THICKNESS, meaning="total FRP thickness on one face"),
    materials.PLIES,
    materials.T_PLY,
    materials.FIBRE,
    Column(
        "wf_sf",
        "a strip's width over its spacing along the beam; sin(beta) for a continuous sheet",
        low=0.005,
        high=1.01,
        aliases="wf/sf | bf/sf | wfrp/sfrp | w/s | width to spacing ratio | strip width/spacing",
        symbol="w_f/s_f",
    ),
    optional("wf", "width of a strip", "mm", high=20000, aliases="wfrp | strip width | FRP width | FRP strip width"),
    optional(
        "sf",
        "spacing of the strips along the beam, centre to centre",
        "mm",
        high=20000,
        aliases="sfrp | strip spacing | FRP spacing | FRP strip spacing",
    ),
    Column(
        "beta",
        "angle of the fibres to the beam's axis, in degrees",
        low=5,
        high=90,
        aliases="β | α | alpha | alpha_f | beta_deg | angle | fibre angle | fiber angle | FRP angle | "
        "fibre orientation | fiber orientation",
    ),
    amount(
        "z_top",
        "depth of the FRP's upper edge below the compression face",
        "mm",
        high=6000,
        aliases="zt | dft | dfrp,t | FRP top depth",
    ),
    optional(
        "z_bot",
        "depth of the FRP's lower edge below the compression face",
        "mm",
        low=20,
        high=6000,
        aliases="z_bottom | dfb | dfrp,b | FRP bottom depth",
    ),
    optional("hfe", "effective height of the FRP", "mm", low=-np.inf, high=6000, aliases="hfrp,e"),
]
FRP_FAILS = f"debonding | {failures.DEBONDING} | rupture | {failures.RUPTURE} | shear debonding | shear rupture"


def effective_height(h: Array, d: Array, z_top: Array | float = 0.0, z_bot: Array | float = np.nan) -> Array:
    """What the FRP covers of a crack that is 0.9*d high. By default it covers the whole web."""
    bare_below = np.where(np.isnan(z_bot), 0, h - z_bot)
    return 0.9 * d - bare_below - z_top


PROBLEM = Problem(
    "strengthened-shear",
    "Shear strength of a concrete beam with FRP bonded to its web",
    replace(beams.SHEAR, meaning="whole shear force at failure, not the FRP's share").also_spelt("Vt | Vtotal"),
    [
        beams.WIDTH,
        beams.DEPTH,
        beams.EFFECTIVE_DEPTH,
        beams.SPAN_RATIO,
        beams.SHEAR_SPAN,
        materials.FC,
        *STEEL_STIRRUPS,
        *BONDED_FRP,
    ],
    inputs="b | d | a_d | fc | rho_fys | scheme | Ef | tf | ffu | wf_sf | beta | hfe",
    derived=[
        laminate.STIFFNESS,
        Derived("eps_u", "strain at the FRP's tensile strength", "fraction", lambda ffu, Ef: ffu / (1000 * Ef)),
        Derived("sn", "sine of the fibres' angle", "", lambda beta: np.sin(np.radians(beta)), symbol="s_β"),
        Derived("cs", "cosine of the fibres' angle", "", lambda beta: np.cos(np.radians(beta)), symbol="c_β"),
        Derived("Aw", "FRP area for unit height of crack", "mm", lambda tf, wf_sf, sn, cs: 2 * tf * wf_sf * (sn + cs)),
        Derived("covered", "share of the web under FRP", "", lambda wf_sf, sn: np.minimum(1, wf_sf / sn), symbol="r_w"),
        Derived("rho_E", "FRP ratio times its modulus", "GPa", lambda Ef, tf, wf_sf, b: Ef * 2 * tf * wf_sf / b),
    ],
    estimates=[
        beams.SPAN_RATIO_FROM_SPAN,
        Estimate("rho_s", "Asv/(b*s).", lambda Asv, b, s=np.nan: np.where(Asv == 0, 0, Asv / (b * s)), exact=True),
        Estimate("rho_fys", "rho_s*fys.", lambda rho_s, fys=0.0: rho_s * fys, exact=True),
        laminate.THICKNESS_FROM_PLIES,
        materials.STRENGTH_FROM_STRAIN,
        Estimate("wf_sf", "wf/sf.", lambda wf, sf: wf / sf, exact=True),
        Estimate("hfe", "the height of a crack, 0.9*d, less the bare web.", effective_height, exact=True),
        Estimate("rho_fys", "0: with no stirrups described, the beam is taken to have none.", lambda b: 0 * b),
        Estimate("z_top", "0: the FRP is taken to reach the compression face.", lambda d: 0 * d),
        Estimate("z_bot", "h: the FRP is taken to reach the soffit.", lambda h: h),
    ],
    rules=[
        beams.BARS_LIE_INSIDE,
        beams.SPANS_AGREE,
        Rule("z_bot must be at most the overall depth h", lambda z_bot, h: z_bot <= h),
        Rule("z_top must be 0, or at least 1 mm", lambda z_top: (z_top == 0) | (z_top >= 1)),
        Rule("z_top and z_bot must leave FRP across the crack: hfe must be above 0", lambda hfe: hfe > 0),
        Rule(
            "hfe must be within 2% of 0.9*d - (h - z_bot) - z_top: give z_top and z_bot, and leave hfe out",
            lambda hfe, h, d, z_top=0.0, z_bot=np.nan: agree(hfe, effective_height(h, d, z_top, z_bot), 0.02),
        ),
        Rule(
            "wf_sf must be at most sin(beta), which is a continuous sheet",
            lambda wf_sf, beta: wf_sf <= 1.01 * np.sin(np.radians(beta)),
        ),
        Rule("wf_sf must be within 5% of wf/sf", lambda wf_sf, wf, sf: agree(wf_sf, wf / sf, 0.05)),
        Rule("stirrups need a yield strength over 100 MPa", lambda fys=0.0, rho_s=0.0: (rho_s == 0) | (fys > 100)),
        Rule(
            "stirrups are described, so give their ratio rho_s, or Asv and s. It is 0 if there are none",
            lambda rho_fys=np.nan, fys=0.0, Asv=0.0, s=0.0: ~np.isnan(rho_fys) | (fys + Asv + s == 0),
        ),
        Rule("rho_fys must be within 5% of rho_s*fys", lambda rho_fys, rho_s, fys: agree(rho_fys, rho_s * fys, 0.05)),
        Rule(
            "rho_s must be within 25% of Asv/(b*s): it is the ratio of stirrups, not of main bars",
            lambda rho_s, Asv, b, s: (s == 0) | agree(rho_s, Asv / (b * s), 0.25),
        ),
        Rule(
            "rho_fys must be 0 where rho_s, Asv or s is 0, which says that there are no stirrups",
            lambda rho_fys, rho_s=1.0, Asv=1.0, s=1.0: (rho_fys == 0) | (rho_s * Asv * s > 0),
        ),
        *laminate.PLIES_AGREE,
        materials.STRAIN_AGREES,
        beams.SHEAR_IN_KN,
    ],
    doubts=[
        laminate.THIN_PLIES,
        Rule("rho_s is over 1.2%: it may be the ratio of the main bars", lambda rho_s: rho_s <= 0.012),
        beams.STIRRUPS_CROSS_THE_CRACK,
        Rule("sf - wf is over d, so a crack can pass between the strips", lambda sf, wf, d: sf - wf <= d),
        Rule(
            "V is under 0.17*sqrt(fc)*b*d, which the concrete alone should carry: it may be the FRP's share",
            lambda V, fc, b, d: 0.17 * np.sqrt(fc) * b * d <= 1000 * V,
        ),
        Rule(
            "V is over 0.3*fc*b*d, which should crush the web: it may be the total load",
            lambda V, fc, b, d: 0.3 * fc * b * d >= 1000 * V,
        ),
    ],
    # A flange may carry any moment, and the main bars are not described.
    statics=[statics.WEB_HOLDS, statics.BEAM_CRACKS],
    assumptions=[
        beams.steel_main_bars(instead="beam-shear"),
        Assumption("Any stirrups are upright and of steel. A T-beam counts as its web."),
        laminate.ON_THE_SURFACE,
        beams.NO_AXIAL_LOAD,
        beams.fails_in_shear(instead="strengthened-flexure", also=FRP_FAILS),
    ],
    not_covered="bending | slip of the main bars",
    stronger_with="b | fc | rho_fys | scheme | tf | ffu | wf_sf",
    priors=[
        equation["gb-50608-shear"],
        # Hybrids estimate the mean, so they start from ACI's share before its reduction.
        replace(equation["aci-440-2r-17-shear"], params={"psi_wrap": 1, "psi_open": 1}),
        *equation.named("fib-14-shear | tr55-shear | chen-teng-2003 | triantafillou-1998"),
    ],
    # The one design code here that is whole, with its own concrete term, and that allows for the shear span.
    reference=equation["gb-50608-shear"],
    # A closed wrap ruptures, where FRP with a free end debonds.
    kinds=[Range("closed wraps: scheme == 'wrap'"), Range("side and U bonding: scheme in ('side', 'U')")],
    features=[
        Feature("shear span ratio", lambda a_d: a_d, trend=-1),
        Feature("size, d over 300 mm", lambda d: d / 300, trend=-1),
        Feature("stirrups' strength over fc", lambda rho_fys, fc: rho_fys / fc, trend=1),
        Feature("FRP's stiffness over fc", lambda rho_E, fc: 1000 * rho_E / fc, trend=1),
        Feature("FRP's strength over fc", lambda Aw, ffu, b, fc: Aw * ffu / (b * fc), trend=1),
        Feature("free ends of the FRP", lambda scheme: numbered(scheme, FREE_ENDS), trend=-1),
        Feature("bonded over effective length", lambda hfe, sn, Et, fc: hfe / sn / effective_length(Et, fc)),
        Feature("FRP's height over d", lambda hfe, d: hfe / d, trend=1),
        Feature("share of the web under FRP", lambda covered: covered),
        BRITTLENESS,
    ],
    scale=lambda b, d, fc: b * d * np.sqrt(fc) / 1000,
    examples=[
        {**EXAMPLE, "fibre": "CFRP", "V": 190},
        {**EXAMPLE, "scheme": "U", "rho_s": 0, "fys": 0, "beta": 45, "z_top": 80, "V": 150},
        {**EXAMPLE, "scheme": "wrap", "beta": 60, "V": 230},
        {**EXAMPLE, "scheme": "U", "V": 200},
    ],
)

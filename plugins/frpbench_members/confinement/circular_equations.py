"""Published formulas for the strength of a wrapped cylinder. Stresses and pressures are in MPa."""

import numpy as np

from frpbench import Array, Equations, Reference, at_least
from frpbench_members.confinement.jacket import THRESHOLD, WORKED_CYLINDER
from frpbench_members.confinement.meanings import MEANINGS
from frpbench_members.shared import references
from frpbench_members.shared.concrete import peak_strain

equation = Equations("confined-circular", example=WORKED_CYLINDER, meanings=MEANINGS)

NOT_FRP = "Not an FRP model, so the nominal pressure is a convention."
SURVEY_PRESSURE = "The choice of pressure is the survey's"


@equation(
    title="Unconfined strength",
    family="baseline",
    description="Ignores the jacket.",
    other_member="the concrete without its jacket",
    check=35,
)
def unconfined(fco: Array) -> Array:
    return fco


@equation(
    reference=Reference("Lam | Teng", 2003, "Constr. Build. Mater."),
    mark="P2",
    validity=["fl_actual/fco >= 0.07"],
    check=65.4207,
)
def lam_teng_2003(fco: Array, fl_actual: Array, k: float = 3.3) -> Array:
    return fco + k * fl_actual


@equation(
    reference=references.RICHART_1928,
    mark="P",
    description=f"From tests under fluid pressure. {NOT_FRP}",
    check=97.9924,
)
def richart_1928(fco: Array, fl_nominal: Array) -> Array:
    return fco + 4.1 * fl_nominal


@equation(
    reference=Reference("Newman | Newman", 1971), mark="P", description=f"From triaxial tests. {NOT_FRP}", check=98.7918
)
def newman_1971(fco: Array, fl_nominal: Array) -> Array:
    return fco * (1 + 3.7 * (fl_nominal / fco) ** 0.86)


@equation(
    reference=Reference(
        "Mander, J. B. | Priestley, M. J. N. | Park, R.",
        1988,
        "J. Struct. Eng.",
        title="Theoretical stress-strain model for confined concrete",
        volume="114",
        issue="8",
        pages="1804-1826",
    ),
    mark="P2",
    mark_note="Third-party public code agrees",
    description=f"For steel hoops. {NOT_FRP}",
    validity=["it still rises with the pressure: fl_nominal/fco <= 2.4"],
    check=92.4619,
)
def mander_1988(fco: Array, fl_nominal: Array) -> Array:
    x = fl_nominal / fco
    return fco * (2.254 * np.sqrt(1 + 7.94 * x) - 2 * x - 1.254)


@equation(
    reference=Reference("Cusson | Paultre", 1995, "J. Struct. Eng."),
    mark="P",
    description=f"For high-strength concrete in steel ties. {NOT_FRP}",
    check=76.3041,
)
def cusson_paultre_1995(fco: Array, fl_nominal: Array) -> Array:
    return fco * (1 + 2.1 * (fl_nominal / fco) ** 0.7)


@equation(reference=Reference("Karbhari | Gao", 1997, "J. Mater. Civ. Eng."), mark="P2", check=70.9093)
def karbhari_gao_1997(fco: Array, fl_nominal: Array) -> Array:
    return fco * (1 + 2.1 * (fl_nominal / fco) ** 0.87)


@equation(
    reference=Reference("Samaan | Mirmiran | Shahawy", 1998, "J. Struct. Eng."),
    mark="P2",
    description="For GFRP tubes.",
    check=75.6167,
)
def samaan_1998(fco: Array, fl_nominal: Array) -> Array:
    return fco + 6.0 * fl_nominal**0.7


@equation(
    reference=Reference("Saafi | Toutanji | Li", 1999, "ACI Mater. J."), mark="P", description="For tubes.", check=73.56
)
def saafi_1999(fco: Array, fl_nominal: Array) -> Array:
    return fco * (1 + 2.2 * (fl_nominal / fco) ** 0.84)


@equation(reference=Reference("Toutanji", 1999, "ACI Mater. J."), mark="P2", check=95.8425)
def toutanji_1999(fco: Array, fl_nominal: Array) -> Array:
    return fco * (1 + 3.5 * (fl_nominal / fco) ** 0.85)


@equation(
    reference=Reference(
        "Spoelstra, M. R. | Monti, G.",
        1999,
        "J. Compos. Constr.",
        title="FRP-confined concrete model",
        volume="3",
        issue="3",
        pages="143-150",
        doi="10.1061/(ASCE)1090-0268(1999)3:3(143)",
    ),
    mark="P",
    validity=["it gives at least fco: fl_nominal/fco >= 0.071"],
    check=76.5677,
)
def spoelstra_monti_1999(fco: Array, fl_nominal: Array) -> Array:
    return fco * (0.2 + 3 * np.sqrt(fl_nominal / fco))


@equation(reference=Reference("Lam | Teng", 2002, "J. Struct. Eng."), mark="R", check=65.728)
def lam_teng_2002(fco: Array, fl_nominal: Array) -> Array:
    return fco + 2.0 * fl_nominal


@equation(
    reference=Reference("Youssef | Feng | Mosallam", 2007, "Compos. B", volume="38"),
    mark="P",
    description="For a hardening response.",
    check=63.1382,
)
def youssef_2007(fco: Array, fl_nominal: Array) -> Array:
    return fco * (1 + 2.25 * (fl_nominal / fco) ** 1.25)


@equation(
    reference=Reference("Kumutha | Vaidyanathan | Palanichamy", 2007, "Cem. Concr. Compos."),
    mark="P",
    description="Fitted to rectangular columns wrapped in GFRP.",
    check=49.2885,
)
def kumutha_2007(fco: Array, fl_nominal: Array) -> Array:
    return fco + 0.93 * fl_nominal


@equation(
    reference=Reference(
        "Al-Salloum, Y. A.",
        2007,
        "Compos. B",
        title="Influence of edge sharpness on the strength of square concrete columns confined with FRP composite "
        "laminates",
        volume="38",
        pages="640-650",
        doi="10.1016/j.compositesb.2006.06.019",
    ),
    mark="P",
    check=70.5216,
)
def al_salloum_2007(fco: Array, fl_nominal: Array) -> Array:
    return fco + 2.312 * fl_nominal


@equation(
    reference=Reference("Teng | Huang | Lam | Ye", 2007, "J. Compos. Constr."),
    mark="P",
    description="The peak stress under a constant pressure.",
    check=67.2644,
)
def teng_2007(fco: Array, fl_actual: Array) -> Array:
    return fco + 3.5 * fl_actual


@equation(
    reference=Reference("Benzaid | Mesbah | Chikh", 2010, "J. Reinf. Plast. Compos."),
    mark="P",
    description="Fitted to CFRP.",
    check=59.5824,
)
def benzaid_2010(fco: Array, fl_nominal: Array) -> Array:
    return fco + 1.60 * fl_nominal


@equation(
    reference=Reference("Liang | others", 2012, "J. Compos. Constr."),
    mark="P",
    mark_note=SURVEY_PRESSURE,
    description="Fitted to CFRP.",
    check=69.7226,
)
def liang_2012(fco: Array, fl_nominal: Array) -> Array:
    return fco + (2.61 - 0.01 * fco) * fl_nominal


@equation(
    reference=Reference("Wei | Wu", 2012, "Constr. Build. Mater.", volume="26"),
    mark="P",
    description="The stress at rupture, not the peak.",
    validity=["it gives at least fco: fl_nominal/fco >= 0.099"],
    check=69.3096,
)
def wei_wu_2012_ultimate(fco: Array, fl_nominal: Array) -> Array:
    return fco * (0.5 + 2.7 * (fl_nominal / fco) ** 0.73)


@equation(
    reference=Reference("Pham | Hadi", 2014, "Constr. Build. Mater."),
    mark="P",
    mark_note="The original may mean t/D in per cent. The tests do not settle it",
    check=65.1679,
)
def pham_hadi_2014_circular(fco: Array, fl_nominal: Array, t: Array, D: Array) -> Array:
    return 0.7 * fco + 1.8 * fl_nominal + 5.7 * t / D + 13


@equation(
    reference=Reference(
        "Wu, Yu-Fei | Wei, Yang",
        2015,
        "J. Compos. Constr.",
        title="General stress-strain model for steel- and FRP-confined concrete",
    ),
    mark="P",
    doi="10.1061/(ASCE)CC.1943-5614.0000511",
    validity=["it gives at least fco: fl_nominal/fco >= 0.071"],
    check=71.2927,
)
def wu_wei_2015(fco: Array, fl_nominal: Array) -> Array:
    return fco * (0.75 + 2.7 * (fl_nominal / fco) ** 0.9)


@equation(reference=Reference("Sadeghian | Fam", 2015, "Eng. Struct."), mark="P", check=66.7576)
def sadeghian_fam_2015(fco: Array, fl_actual: Array) -> Array:
    return fco * (1 + 3.18 * (fl_actual / fco) ** 0.94)


@equation(
    reference=Reference("Ma | Liu", 2021, note="original not identified"),
    mark="P",
    mark_note=SURVEY_PRESSURE,
    check=66.6552,
)
def ma_liu_2021(fco: Array, fl_actual: Array) -> Array:
    return 0.87 * fco + 3 * fl_actual + 8.55


@equation(
    reference=Reference("Mark | Sofi", note="original not identified"),
    mark="P",
    mark_note=SURVEY_PRESSURE,
    description="Gives 1.1*fco with no jacket.",
    check=88.1257,
)
def mark_sofi(fco: Array, fl_nominal: Array) -> Array:
    return fco * (1.1 + 3.23 * fl_nominal / fco)


@equation(
    reference=Reference("Qazi | others", note="original not identified"),
    mark="P",
    mark_note=SURVEY_PRESSURE,
    check=84.1648,
)
def qazi(fco: Array, fl_nominal: Array) -> Array:
    return fco + 3.2 * fl_nominal


@equation(
    reference=Reference(
        "Teng, J. G. | Jiang, T. | Lam, L. | Luo, Y. Z.",
        2009,
        "J. Compos. Constr.",
        title="Refinement of a design-oriented stress-strain model for FRP-confined concrete",
        volume="13",
        issue="4",
        pages="269-278",
    ),
    mark="V",
    mark_note="The code is FRPConfinedConcrete02 in OpenSees. The floor at fco and the default eps_co are recalled",
    check=61.7519,
)
def teng_2009(fco: Array, K: Array, eps_h: Array, eps_co: float = 0.002) -> Array:
    rho_K = K * eps_co / fco
    rho_e = eps_h / eps_co
    return fco * (1 + 3.5 * at_least(rho_K - 0.01, 0, THRESHOLD) * rho_e)


@equation(
    reference=Reference("Ozbakkaloglu | Lim", 2013, "Compos. B", volume="55", pages="607-634"),
    mark="R",
    mark_note="3.22 is an average over fibres; 3.2 is also quoted",
    validity=["K >= fco^1.65", "fco <= 55"],
    check=66.0104,
)
def ozbakkaloglu_lim_2013(fco: Array, K: Array, eps_h: Array) -> Array:
    c1 = 1 + 0.0058 * K / fco
    flo = K * (0.43 + 0.009 * K / fco) * peak_strain(fco)
    return c1 * fco + 3.22 * (K * eps_h - flo)

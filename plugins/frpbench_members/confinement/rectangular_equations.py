"""Strength of a wrapped prism, with b <= h. Stresses and pressures are in MPa."""

import numpy as np

from frpbench import Array, Equations, Range, Reference
from frpbench_members.confinement.circular_equations import unconfined
from frpbench_members.confinement.jacket import WORKED_PRISM
from frpbench_members.confinement.meanings import MEANINGS
from frpbench_members.shared import references
from frpbench_members.shared.concrete import peak_strain

equation = Equations("confined-rectangular", example=WORKED_PRISM, meanings=MEANINGS)

POSITIVE_SHAPE_FACTOR = "the shape factor is not held at zero: ke > 0"
WEI_WU = Reference("Wei | Wu", 2012, "Constr. Build. Mater.", volume="26", doi="10.1016/j.conbuildmat.2011.06.037")

equation(
    title="Unconfined strength",
    family="baseline",
    description="Ignores the jacket.",
    other_member="the concrete without its jacket",
    check=35,
)(unconfined)


def effective_area_ratio(b: Array, h: Array, r: Array, area: Array) -> Array:
    return 1 - ((b / h) * (h - 2 * r) ** 2 + (h / b) * (b - 2 * r) ** 2) / (3 * area)


def half_perimeter(b: Array, h: Array, r: Array) -> Array:
    return b + h - (4 - np.pi) * r


@equation(
    "wei-wu-2012-as-printed",
    title="Wei and Wu (2012), as reprinted",
    reference=WEI_WU,
    params={"exponent": 0.72},
    mark="P",
    description="With the exponent of Moodi et al. 2022, which is probably a misprint.",
    check=46.96,
)
@equation(
    reference=WEI_WU,
    mark="R",
    mark_note="The survey prints the exponent 0.72: see wei-wu-2012-as-printed",
    check=45.9095,
)
def wei_wu_2012(fco: Array, b: Array, h: Array, r: Array, t: Array, ffu: Array, exponent: float = 0.94) -> Array:
    fl = 2 * ffu * t / b
    return fco * (1 + 2.2 * (2 * r / b) ** 0.72 * (fl / fco) ** exponent * (h / b) ** -1.9)


@equation(
    reference=Reference("Lam | Teng", 2003, "J. Reinf. Plast. Compos.", doi="10.1177/0731684403035429"),
    mark="P",
    mark_note="The deduction of the corners from Ag is recalled",
    check=42.0818,
)
def lam_teng_2003_rect(fco: Array, b: Array, h: Array, r: Array, fl_nominal: Array, k_eps: Array) -> Array:
    Ag = b * h - (4 - np.pi) * r**2
    ka = (b / h) ** 2 * effective_area_ratio(b, h, r, Ag)
    return fco + 3.3 * ka * k_eps * fl_nominal


def ilki_shape_factor(b: Array, h: Array, r: Array, ke: Array) -> Array:
    return np.maximum(ke - (4 - np.pi) * r**2 / (b * h), 0)


@equation(
    reference=Reference("Ilki | Kumbasar", 2003, doi="10.1080/13632460309350455"),
    mark="P",
    description="Gives less than fco under light confinement.",
    validity=[
        Range("ka is above 0, where it is otherwise held", lambda b, h, r, ke: ilki_shape_factor(b, h, r, ke) > 0)
    ],
    check=47.468,
)
def ilki_kumbasar_2003(fco: Array, b: Array, h: Array, r: Array, ke: Array, rho_f: Array, ffu: Array) -> Array:
    fl = ilki_shape_factor(b, h, r, ke) * rho_f * ffu / 2
    return fco * (0.6 + 0.2 * b / h) * (1 + 2.29 * (fl / fco) ** 0.87)


@equation(
    reference=Reference(
        "Harajli | Hantouche | Soudki", 2006, "ACI Struct. J.", volume="103", issue="5", pages="672-682"
    ),
    mark="P",
    mark_note="The survey leaves eps_fe undefined; eps_h is our assumption",
    validity=[POSITIVE_SHAPE_FACTOR],
    check=54.1968,
)
def harajli_2006(fco: Array, ke: Array, rho_f: Array, Ef: Array, eps_h: Array, eps_fe: float | None = None) -> Array:
    fl = ke * rho_f * 1000 * Ef * (eps_h if eps_fe is None else eps_fe) / 2
    return fco * (1 + 1.25 * np.sqrt(fl / fco))


@equation(
    reference=Reference(
        "Toutanji | Han | Gilbert | others", 2010, "J. Compos. Constr.", doi="10.1061/(ASCE)CC.1943-5614.0000051"
    ),
    mark="P",
    mark_note="The efficiency of 0.43 is recalled. The term in h/b rewards elongation and may be inverted",
    validity=[POSITIVE_SHAPE_FACTOR],
    check=53.3426,
)
def toutanji_2010(
    fco: Array, b: Array, h: Array, r: Array, De: Array, ke: Array, t: Array, ffu: Array, efficiency: float = 0.43
) -> Array:
    fl = 2 * t * efficiency * ffu / De
    return fco + 4 * (2 * r / De) ** 0.1 * (h / b) ** 0.13 * ke * fl


def corner_strain_factor(fco: Array, b: Array, r: Array, t: Array, Ef: Array) -> Array:
    Rs = t * 1000 * Ef * peak_strain(fco) / (fco * r)
    return 0.5 + 0.0642 * np.log(2 * r / (b * Rs))


@equation(
    reference=Reference("Pham | Hadi", 2014, "J. Compos. Constr.", doi="10.1061/(ASCE)CC.1943-5614.0000407"),
    mark="N",
    mark_note="The survey prints 0.642, which gives negative strains; 0.0642 is recalled",
    scope=Range(
        "rounded corners, with kp above 0",
        lambda fco, b, r, t, Ef: np.where((r > 0) & (t > 0), corner_strain_factor(fco, b, r, t, Ef) > 0, r > 0),
    ),
    check=54.7019,
)
def pham_hadi_2014_rect(fco: Array, b: Array, h: Array, r: Array, t: Array, Ef: Array, ffu: Array) -> Array:
    ka = np.pi * r / half_perimeter(b, h, r)
    kp = corner_strain_factor(fco, b, r, t, Ef)
    fl = np.where(t > 0, t * kp * ffu / r, 0)
    return 0.68 * fco + 3.91 * ka * fl


@equation(
    reference=Reference(
        "Moodi | Farahi Shahri | Mousavi", 2017, "J. Reinf. Plast. Compos.", doi="10.1177/0731684417720837"
    ),
    mark="P",
    check=48.2316,
)
def moodi_2017(fco: Array, b: Array, h: Array, r: Array, fl_nominal: Array) -> Array:
    km = (np.pi * r + 0.1996 * b + 0.0107 * h) / half_perimeter(b, h, r)
    return fco + 3.3 * km * fl_nominal


@equation(
    reference=references.RICHART_1928,
    mark="P",
    description="From tests under fluid pressure. It ignores the corners; the diagonal's pressure is a convention.",
    check=65.714,
)
def richart_1928(fco: Array, fl_actual: Array) -> Array:
    return fco + 4.1 * fl_actual


@equation(
    reference=Reference(
        "Doran | Yetilmezsoy | Murtazaoglu", 2015, "Eng. Struct.", doi="10.1016/j.engstruct.2015.01.039"
    ),
    mark="P",
    description="A regression that takes t alone, so it depends on whether t is of dry fibre or of laminate.",
    validity=["fibre in ('CFRP', 'HM-CFRP')"],
    check=45.62,
)
def doran_2015(fco: Array, b: Array, h: Array, t: Array, Ef: Array) -> Array:
    return fco * np.exp(7.16e-4 * b - 0.0023 * h + 0.493 * t - 0.0223 * fco + 2.42e-6 * 1000 * Ef + 0.652)

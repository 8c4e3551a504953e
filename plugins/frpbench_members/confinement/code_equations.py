"""Design codes for wrapped columns in pure compression, with resistance and environmental factors of 1.

Each design code has its own effective strain. Three of them jump at a threshold, as the design codes intend.
"""

from dataclasses import replace

import numpy as np

from frpbench import Array, Check, Equations, at_most, governs
from frpbench_members.confinement.jacket import THRESHOLD, WORKED_CYLINDER, WORKED_PRISM
from frpbench_members.confinement.meanings import MEANINGS
from frpbench_members.confinement.rectangular_equations import POSITIVE_SHAPE_FACTOR, effective_area_ratio
from frpbench_members.shared import references

STEEL = ["rho_g", "rho_t", "s", "fy"]
# A rectangle's shape factor needs the steel as a ratio, so an area alone serves only a circle.
circular = Equations(
    "confined-circular", example=WORKED_CYLINDER, family="guide", provides_for=[*STEEL, "As"], meanings=MEANINGS
)
rectangular = Equations(
    "confined-rectangular", example=WORKED_PRISM, family="guide", provides_for=STEEL, meanings=MEANINGS
)

ACI_FACTOR = "It keeps the design code's factor of 0.95."
ACI_LIMIT = (
    "Where the axial strain would pass 0.01, fcc is reduced too, as in a transcription of the design code's flowchart. "
    "Some programs leave fcc as it is"
)
CSA_NOTE = "Recalled with low to medium confidence"
FIB_NOTE = "Third-party public code agrees on the strain efficiency alone. Where plies is not given, it is taken as 1"
STRAIN_CAP = "the cap on the jacket's strain"


def aci_strength(
    fco: Array, Ef: Array, ffu: Array, K: Array, ka: Array | float, kb: Array | float, strain_limit: bool
) -> Array:
    eps_fe = 0.55 * ffu / (1000 * Ef)
    fl = K * eps_fe
    eps_ccu = 0.002 * (1.5 + 12 * kb * (fl / fco) * (eps_fe / 0.002) ** 0.45)
    too_light = governs(fl / fco < 0.08, THRESHOLD)
    capped = governs(~too_light & (eps_ccu > 0.01), "the cap on axial strain") if strain_limit else False
    Delta_f = 0.95 * 3.3 * ka * fl * np.where(capped, 0.01 / eps_ccu, 1)
    return np.where(too_light, fco, fco + Delta_f)


@circular(
    "aci-440-2r-17",
    reference=replace(references.ACI_440_2R_17, note="chapter 12"),
    description=f"{ACI_FACTOR} The cap on axial strain matters: on gfrp-cylinders the MAPE is 18.33% with it, and "
    "13.86% without.",
    mark="C",
    mark_note=f"Third-party public code agrees on every constant. {ACI_LIMIT}",
    validity=["fco < 70"],
    check=[53.9718, Check(44.779, {"D": 700, "t": 6, "fco": 30, "Ef": 45, "ffu": 500})],
    scores={"gfrp-cylinders": 18.33},
)
def aci_circular(fco: Array, Ef: Array, ffu: Array, K: Array, strain_limit: bool = True) -> Array:
    return aci_strength(fco, Ef, ffu, K, ka=1, kb=1, strain_limit=strain_limit)


@rectangular(
    "aci-440-2r-17",
    reference=replace(references.ACI_440_2R_17, note="chapter 12"),
    description=ACI_FACTOR,
    mark="C",
    mark_note=f"Two third-party programs agree on ka, kb, rho_g and the diagonal, and one on the range. {ACI_LIMIT}",
    validity=["fco < 70", "h <= 900", "h/b <= 2", "r >= 13"],
    check=41.2057,
)
def aci_rectangular(
    fco: Array,
    b: Array,
    h: Array,
    r: Array,
    Ef: Array,
    ffu: Array,
    K: Array,
    rho_g: Array | float = 0.0,
    strain_limit: bool = True,
) -> Array:
    q = (effective_area_ratio(b, h, r, b * h) - rho_g) / (1 - rho_g)
    ka = q * (b / h) ** 2
    kb = q * np.sqrt(h / b)
    return aci_strength(fco, Ef, ffu, K, ka, kb, strain_limit)


def fib_strength(fco: Array, fl0: Array, plies: Array | float) -> Array:
    fl = fl0 * np.where(plies >= 4, plies**0.85 / plies, 1)
    return np.where(governs(fl / fco < 0.07, THRESHOLD), fco, fco + 3.3 * fl)


@circular("fib-90", reference=references.FIB_90, mark="R", mark_note=FIB_NOTE, check=60.3506)
def fib_circular(fco: Array, D: Array, t: Array, ffu: Array, plies: Array | float = 1.0) -> Array:
    return fib_strength(fco, 2 * t * 0.5 * ffu / D, plies)


@rectangular(
    "fib-90",
    reference=references.FIB_90,
    mark="R",
    mark_note=FIB_NOTE,
    validity=[POSITIVE_SHAPE_FACTOR],
    check=[35, Check(65.62, {"h": 150, "t": 1.0, "plies": 6})],
)
def fib_rectangular(
    fco: Array, b: Array, h: Array, r: Array, De: Array, ke: Array, t: Array, ffu: Array, plies: Array | float = 1.0
) -> Array:
    eta = np.where(r < 50, 0.5 * (r / 50) * (2 - r / 50), 0.5)
    return fib_strength(fco, (b / h) ** 2 * ke * 2 * t * eta * ffu / De, plies)


def cnr_strength(fco: Array, Ef: Array, ffu: Array, rho_fe: Array) -> Array:
    x = rho_fe * at_most(ffu, 0.004 * 1000 * Ef, STRAIN_CAP) / 2 / fco
    return np.where(governs(x <= 0.05, THRESHOLD), fco, fco * (1 + 2.6 * x ** (2 / 3)))


@circular(
    "cnr-dt200-r1",
    reference=references.CNR_DT_200_R1,
    mark="C",
    mark_note="It is third-party code for rectangles, with a shape factor of 1. There is no second source",
    check=56.776,
)
def cnr_circular(fco: Array, D: Array, t: Array, Ef: Array, ffu: Array) -> Array:
    return cnr_strength(fco, Ef, ffu, 4 * t / D)


@rectangular(
    "cnr-dt200-r1",
    reference=references.CNR_DT_200_R1,
    mark="C",
    mark_note="Its range is recalled",
    validity=["h <= 900", "h/b <= 2", "r >= 20", POSITIVE_SHAPE_FACTOR],
    check=[52.951, Check(30.191, {"b": 350, "h": 350, "t": 0.744, "fco": 20, "Ef": 200, "ffu": 4000})],
)
def cnr_rectangular(fco: Array, ke: Array, rho_f: Array, Ef: Array, ffu: Array) -> Array:
    return cnr_strength(fco, Ef, ffu, ke * rho_f)


def csa_strength(fco: Array, D: Array, t: Array, Ef: Array, ffu: Array, kc: float) -> Array:
    fl = 2 * t * at_most(ffu, 0.006 * 1000 * Ef, STRAIN_CAP) / D
    return 0.85 * fco + 6.7 * (kc * fl) ** 0.83


@circular("csa-s806-12-wrap", reference=references.CSA_S806_12, mark="R", mark_note=CSA_NOTE, check=59.9901)
def csa_circular(fco: Array, D: Array, t: Array, Ef: Array, ffu: Array) -> Array:
    return csa_strength(fco, D, t, Ef, ffu, kc=1.0)


@rectangular(
    "csa-s806-12-wrap",
    reference=references.CSA_S806_12,
    mark="R",
    mark_note=CSA_NOTE,
    validity=["h/b <= 1.5", "r >= 20"],
    check=49.5401,
)
def csa_rectangular(fco: Array, b: Array, t: Array, Ef: Array, ffu: Array) -> Array:
    return csa_strength(fco, b, t, Ef, ffu, kc=0.4)

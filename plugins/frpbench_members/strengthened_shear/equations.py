"""Shear strength of a beam with FRP bonded to its web, with safety factors of 1. MPa and mm in, kN out."""

import numpy as np

from frpbench import Array, Check, Equations, Meanings, Reference, at_least, at_most, governs, numbered
from frpbench_members.shared import concrete, debonding, laminate, meanings, references
from frpbench_members.shared.concrete_shear import WEB_CRUSHING

EXAMPLE: dict[str, float | str] = {"b": 200, "h": 400, "d": 350, "a_d": 3, "fc": 35, "rho_s": 0.0015, "fys": 400}
EXAMPLE |= {"scheme": "side", "Ef": 230, "ffu": 3500, "tf": 0.167, "wf_sf": 0.5, "beta": 90, "z_top": 0, "z_bot": 400}
MEANINGS: Meanings = {
    **meanings.MEANINGS,
    "Vc": ("shear that the concrete carries", "N"),
    "Vs": ("shear that the stirrups carry", "N"),
    "Vf": ("shear that the FRP carries", "N"),
    "V_wrap": ("shear that a closed wrap carries", "N"),
    "V_side": ("shear that FRP on the sides carries", "N"),
    "Kf": "factor for the stiffness of the FRP",
    "tau": ("bond strength", "MPa"),
    "dfv": ("effective depth of the FRP", "mm"),
    "k1": "factor for the concrete strength",
    "k2": "factor for the free ends",
    "kv": "effective strain over the rupture strain",
    "psi_f": "reduction factor on the FRP's share",
    "psi_wrap": "that factor, for a closed wrap",
    "psi_open": "that factor, for side and U bonding",
    "kG": ("factor of the fracture energy", "mm"),
    "r": ("radius of the corners", "mm"),
    "fdd": ("stress at which the FRP debonds", "MPa"),
    "q": "effective bond length over the bonded height",
    "phi_R": "factor for rupture at the corners",
    "kR": "factor for rupture at the corners",
    "f_wrap": ("effective stress of a closed wrap", "MPa"),
    "fe": ("effective stress of the FRP", "MPa"),
    "fb": ("stress at which a long bond debonds", "MPa"),
    "fbw": ("mean stress along the crack, at debonding", "MPa"),
    "fr": ("mean stress along the crack, at rupture", "MPa"),
    "FREE_ENDS": ("number of ends at which the FRP can peel", "", "n"),
    "eps_rupture": "effective strain if the FRP ruptures",
    "eps_debonding": "effective strain if the FRP debonds",
    "eps_fit": "effective strain by the fitted curve",
    "ruptures": "whether the FRP ruptures",
    "da": ("depth that anchors the FRP", "mm"),
    "L": ("longest bonded length", "mm"),
    "lam": "that length over the effective one",
    "f_debonding": ("stress at which the FRP debonds", "MPa"),
    "D_short": "mean over largest stress along the crack, for a short bond",
    "D_debonding": "mean over largest stress along the crack, at debonding",
    "D_rupture": "mean over largest stress along the crack, at rupture",
}
equation = Equations("strengthened-shear", example=EXAMPLE, meanings=MEANINGS)

BEAMS = "frp-strengthened-beam-shear-as-published"
FREE_ENDS = {"side": 2, "U": 1, "wrap": 0}
STRAIN_CAP = "the cap on the FRP's strain"
RUPTURE = "rupture of the FRP"
TOO_SHALLOW = "a depth of FRP too small to anchor it, so that it adds nothing"
ON_ACI_BEAM = (
    "The FRP's share is added to the concrete and stirrups of ACI 318, without that code's caps on fys and sqrt(fc). "
    "The shear span has no effect."
)
NOT_OWN_CONCRETE = f"The design code's own concrete term is not used. {ON_ACI_BEAM}"
ASSUMED_CORNERS = "The corners' radius, r, is assumed to be 20 mm."
IN_PUBLIC_CODE = "It agrees with David Yang's FRP_reliability"


def by_scheme(side: float, U: float, wrap: float) -> list[Check]:
    return [Check(side), Check(U, {"scheme": "U"}), Check(wrap, {"scheme": "wrap"})]


def aci_beam(Vf: Array | float, b: Array, d: Array, fc: Array, rho_fys: Array) -> Array:
    """Concrete, stirrups and FRP together, up to the crushing of the web."""
    Vc = 0.17 * np.sqrt(fc) * b * d
    Vs = rho_fys * b * d
    return (Vc + at_most(Vs + Vf, 0.66 * np.sqrt(fc) * b * d, WEB_CRUSHING)) / 1000


@equation(
    family="guide",
    reference=references.GB_50608,
    description="It has its own concrete term, which allows for the shear span and is less cautious than ACI's. "
    "So its scatter is the fairer comparison with the others. Its factors for high-strength concrete are left out. "
    "Its formula for side and U bonding has no limit of rupture. So it can give open FRP more than a closed wrap of "
    "the same FRP, and more than breaks it. Do not use it to choose between schemes.",
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE}, also where open FRP beats a closed wrap. The edition is recalled",
    check=by_scheme(213.160, 235.513, 221.398),
    scores={BEAMS: (18.67, 1.058, 0.235)},
)
def gb_50608_shear(
    b: Array,
    d: Array,
    a_d: Array,
    fc: Array,
    rho_fys: Array,
    scheme: Array,
    ffu: Array,
    wf_sf: Array,
    hfe: Array,
    Et: Array,
    sn: Array,
    cs: Array,
    Aw: Array,
    covered: Array,
    rho_E: Array,
) -> Array:
    ft = concrete.tensile_from_cube(fc)
    V_wrap = Aw * hfe * ffu * 8 / (np.sqrt(1000 * rho_E / (sn * ft)) + 10)
    Kf = sn * np.sqrt(Et) / (sn * np.sqrt(Et) + 0.3 * hfe * ft)
    tau = 1.2 * debonding.lu_width_factor(covered) * ft
    V_side = Kf * tau * wf_sf * hfe**2 * (sn + cs)
    Vf = np.where(scheme == "wrap", V_wrap, np.where(scheme == "U", 1.3 * V_side, V_side))
    Vc = 1.75 / (np.clip(a_d, 1.5, 3) + 1) * ft * b * d
    return at_most(Vc + rho_fys * b * d + Vf, 0.19 * fc * b * d, WEB_CRUSHING) / 1000


@equation(
    family="guide",
    reference=references.ACI_440_2R_17,
    description=f"It keeps the design code's factor psi_f on the FRP's share. {ON_ACI_BEAM} FRP that is shallower "
    "than its bond lengths adds nothing.",
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE} and with frppy 0.1.0. psi_f and the least fc are from a transcription of part of the "
    "design code, in civilpy",
    validity=[laminate.SOUND_CONCRETE],
    check=by_scheme(153.701, 158.109, 163.487),
    scores={BEAMS: (36.32, 1.662)},
)
def aci_440_2r_17_shear(
    b: Array,
    d: Array,
    fc: Array,
    rho_fys: Array,
    scheme: Array,
    Ef: Array,
    z_top: Array,
    Et: Array,
    eps_u: Array,
    Aw: Array,
    psi_wrap: float = 0.95,
    psi_open: float = 0.85,
) -> Array:
    dfv = d - z_top
    Le = 23300 / Et**0.58
    k1 = (fc / 27) ** (2 / 3)
    k2 = at_least(dfv - numbered(scheme, FREE_ENDS) * Le, 0, TOO_SHALLOW) / dfv
    kv = np.where(scheme == "wrap", 0.75, np.minimum(k1 * k2 * Le / (11900 * eps_u), 0.75))
    Vf = Aw * dfv * 1000 * Ef * at_most(kv * eps_u, 0.004, STRAIN_CAP)
    psi_f = np.where(scheme == "wrap", psi_wrap, psi_open)
    return aci_beam(psi_f * Vf, b, d, fc, rho_fys)


@equation(
    family="guide",
    reference=references.CNR_DT_200_R1,
    description=f"The crack is at 45 degrees, and kG is the characteristic value for sheets. {ASSUMED_CORNERS} "
    f"{NOT_OWN_CONCRETE}",
    mark="C",
    mark_note="It agrees with the program SezioniCA, but for that program's partial factor of 1.2. The edition is "
    "our inference",
    scope="a U or a closed wrap, with upright fibres: scheme in ('U', 'wrap') and beta == 90",
    blended=False,
    check=[Check(153.681, {"scheme": "U"}), Check(161.763, {"scheme": "wrap"})],
    scores={BEAMS: (34.47, 1.600, 0.251)},
)
def cnr_dt200_r1_shear(
    b: Array,
    d: Array,
    fc: Array,
    rho_fys: Array,
    scheme: Array,
    ffu: Array,
    tf: Array,
    wf_sf: Array,
    z_top: Array,
    z_bot: Array,
    Et: Array,
    kG: float = 0.037,
    r: float = 20,
) -> Array:
    G = debonding.cnr_width_factor(wf_sf) * kG * np.sqrt(fc * concrete.tensile_strength(fc))
    Le = np.maximum(200, np.pi * np.sqrt(Et * G / 2) / (10 * G))
    fdd = np.sqrt(2 * Et * G) / tf
    q = Le / np.minimum(0.9 * d, z_bot - z_top)
    phi_R = 0.2 + 1.6 * np.minimum(r / b, 0.5)
    f_wrap = fdd * (1 - q / 6) + np.maximum(0, 0.5 * (phi_R * ffu - fdd) * (1 - q))
    fe = at_least(np.where(scheme == "wrap", f_wrap, fdd * (1 - q / 3)), 0, TOO_SHALLOW)
    Vf = 0.9 * d * fe * 2 * tf * wf_sf
    return aci_beam(Vf, b, d, fc, rho_fys)


@equation(
    family="guide",
    reference=references.FIB_90,
    description="It uses the design code's mean constants, and a crack at 45 degrees. Strips take the formula for a "
    f"continuous sheet, and side bonding that for a U. {ASSUMED_CORNERS} {NOT_OWN_CONCRETE}",
    mark="C",
    mark_note="It agrees with the program DABASUM, the only source. That program also treats side bonding as a U, "
    "which may be unsafe",
    blended=False,
    check=[Check(206.670, {"scheme": "U", "wf_sf": 1}), Check(206.670, {"scheme": "wrap", "wf_sf": 1})],
)
def fib_90_shear(
    b: Array,
    d: Array,
    fc: Array,
    rho_fys: Array,
    scheme: Array,
    ffu: Array,
    tf: Array,
    hfe: Array,
    Et: Array,
    sn: Array,
    Aw: Array,
    r: float = 20,
) -> Array:
    tau = 0.72 * np.sqrt(fc * concrete.tensile_strength(fc))
    Le = np.pi / 2 * np.sqrt(0.24 * Et / tau)
    fb = np.sqrt(0.24 * Et * tau) / tf
    L = hfe / sn
    fbw = fb * np.where(Le <= L, 1 - Le / (3 * L), 2 * L / (3 * Le))
    kR = np.where(r < 50, 0.5 * (r / 50) * (2 - r / 50), 0.5)
    fr = 0.8 * kR * ffu
    ruptures = governs((scheme == "wrap") | (fr < fbw), RUPTURE)
    Vf = Aw * hfe * np.where(ruptures, fr, fbw)
    return aci_beam(Vf, b, d, fc, rho_fys)


@equation(
    family="guide",
    reference=references.FIB_14,
    description=NOT_OWN_CONCRETE,
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE}, but for the exponent 0.56, which is recalled: that code has 0.65. "
    "We recall a lower strain for wraps of aramid, which is not applied: they may be about 17% too high",
    check=by_scheme(187.116, 187.116, 216.954),
    scores={BEAMS: (25.15, 1.227, 0.296)},
)
def fib_14_shear(
    b: Array,
    d: Array,
    fc: Array,
    rho_fys: Array,
    scheme: Array,
    Ef: Array,
    hfe: Array,
    eps_u: Array,
    Aw: Array,
    rho_E: Array,
) -> Array:
    eps_rupture = 0.17 * (fc ** (2 / 3) / rho_E) ** 0.3 * eps_u
    eps_debonding = 0.00065 * (fc ** (2 / 3) / rho_E) ** 0.56
    ruptures = governs((scheme == "wrap") | (eps_rupture < eps_debonding), RUPTURE)
    Vf = Aw * hfe * 1000 * Ef * np.where(ruptures, eps_rupture, eps_debonding)
    return aci_beam(Vf, b, d, fc, rho_fys)


@equation(
    family="guide",
    reference=references.TR55,
    description=NOT_OWN_CONCRETE,
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE}, but for the sine in the lost depth, which is recalled: that code has the cosine. "
    "It takes the mean tensile strength, as that code does for tests. For design we recall 0.7 of it",
    check=by_scheme(152.246, 156.522, 160.798),
    scores={BEAMS: (35.54, 1.621, 0.287)},
)
def tr55_shear(
    b: Array,
    d: Array,
    fc: Array,
    rho_fys: Array,
    scheme: Array,
    Ef: Array,
    hfe: Array,
    Et: Array,
    eps_u: Array,
    sn: Array,
    Aw: Array,
) -> Array:
    ft = concrete.fctm(fc, 4)
    da = numbered(scheme, FREE_ENDS) / 3 * debonding.tr55_bond_length(Et, ft) * sn
    eps_fe = at_most(np.minimum(eps_u / 2, 0.5 * np.sqrt(ft / Et)), 0.004, STRAIN_CAP)
    Vf = Aw * at_least(hfe - da, 0, TOO_SHALLOW) * 1000 * Ef * eps_fe
    return aci_beam(Vf, b, d, fc, rho_fys)


@equation(
    reference=Reference("Chen | Teng", 2003),
    description=ON_ACI_BEAM,
    mark="C",
    mark_note=f"{IN_PUBLIC_CODE}, under the Hong Kong design guide's name. "
    "That program's reduction for stirrups is left out",
    check=by_scheme(164.599, 170.559, 186.048),
    scores={BEAMS: (29.07, 1.434, 0.259)},
)
def chen_teng_2003(
    b: Array,
    d: Array,
    fc: Array,
    rho_fys: Array,
    scheme: Array,
    ffu: Array,
    tf: Array,
    z_top: Array,
    hfe: Array,
    Et: Array,
    sn: Array,
    Aw: Array,
    covered: Array,
) -> Array:
    L = np.where(scheme == "side", hfe / (2 * sn), hfe / sn)
    Le = debonding.effective_length(Et, fc)
    f_debonding = 0.427 * debonding.width_factor(covered) * debonding.sine_length_factor(L, Le) * np.sqrt(fc) * Le / tf
    lam = L / Le
    D_short = 2 * (1 - np.cos(np.pi * lam / 2)) / (np.pi * lam * np.sin(np.pi * lam / 2))
    D_debonding = np.where(lam >= 1, 1 - (np.pi - 2) / (np.pi * lam), D_short)
    D_rupture = (1 + z_top / (z_top + hfe)) / 2
    ruptures = governs((scheme == "wrap") | (f_debonding > 0.8 * ffu), RUPTURE)
    Vf = Aw * hfe * np.where(ruptures, D_rupture * 0.8 * ffu, D_debonding * f_debonding)
    return aci_beam(Vf, b, d, fc, rho_fys)


@equation(
    reference=Reference("Triantafillou", 1998),
    description=f"{ON_ACI_BEAM} Nor has the scheme. Very stiff FRP adds nothing.",
    mark="R",
    check=by_scheme(213.388, 213.388, 213.388),
    scores={BEAMS: (25.17, 1.238, 0.371)},
)
def triantafillou_1998(
    b: Array, d: Array, fc: Array, rho_fys: Array, Ef: Array, hfe: Array, eps_u: Array, Aw: Array, rho_E: Array
) -> Array:
    eps_fit = np.where(rho_E <= 1, 0.0119 - 0.0205 * rho_E + 0.0104 * rho_E**2, 0.00245 - 0.00065 * rho_E)
    eps_fe = at_least(eps_fit, 0, "FRP so stiff that the fit gives it no share")
    Vf = Aw * hfe * 1000 * Ef * at_most(eps_fe, eps_u, RUPTURE)
    return aci_beam(Vf, b, d, fc, rho_fys)


@equation(
    family="guide",
    reference=references.ACI_318,
    description="A yardstick: the beam without its FRP. The code's caps on fys and sqrt(fc) are left out.",
    other_member="the beam without its FRP",
    mark="C",
    mark_note=IN_PUBLIC_CODE,
    check=by_scheme(112.401, 112.401, 112.401),
    scores={BEAMS: (55.42, 2.493, 0.334)},
)
def aci_318_unstrengthened(b: Array, d: Array, fc: Array, rho_fys: Array) -> Array:
    return aci_beam(0, b, d, fc, rho_fys)

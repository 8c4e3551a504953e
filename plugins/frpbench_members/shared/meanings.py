"""What the symbols of the shared formulas mean. A member adds its own, and may give one of these another meaning.

A function's entry ends with the name under which a formula shows its value.
"""

from frpbench import Meanings

MEANINGS: Meanings = {
    # Concrete
    "ft": ("tensile strength of the concrete", "MPa"),
    "fctm": ("mean tensile strength of the concrete", "MPa"),
    "tensile_from_cube": ("tensile strength of the concrete, from its cube strength", "MPa", "ft"),
    "tensile_strength": ("tensile strength of the concrete", "MPa", "ft"),
    "alpha_1": "stress of the rectangular block over the concrete strength",
    "beta_1": "depth of the rectangular block over that of the neutral axis",
    "cube_strength": ("cube strength of the concrete", "MPa", "fcu"),
    "concrete_modulus": ("modulus of the concrete", "MPa", "Ec"),
    "eps_cu": "crushing strain of the concrete",
    "d_lower": ("size of the coarsest aggregate", "mm"),
    "ddg": ("roughness of the crack", "mm"),
    # Debonding
    "Le": ("effective bond length", "mm"),
    "tr55_bond_length": ("TR55's effective bond length", "mm", "Le"),
    "width_factor": ("factor for the width of the FRP", "", "beta_w"),
    "lu_width_factor": ("factor for the width of the FRP", "", "beta_w"),
    "cnr_width_factor": ("factor for the width of the FRP, within the design code's limits", "", "kb"),
    "parabolic_length_factor": ("factor for a short bond", "", "beta_l"),
    "sine_length_factor": ("factor for a short bond", "", "beta_l"),
    "u": "share of the effective length that is bonded",
    "beta_w": "factor for the width of the FRP",
    "kb": "factor for the width of the FRP",
    "G": ("fracture energy of the interface", "N/mm"),
    "tau": ("peak bond stress", "MPa"),
    "eps_fe": "effective strain of the FRP",
    # The concrete's share of the shear
    "v0": ("shear stress by the main formula", "MPa"),
    "f": ("concrete strength, within the design code's limits", "MPa"),
    "km": "factor for the ratio of moment to shear",
    "kr": "factor for the stiffness of the bars",
    "ka": "factor for arch action",
    "ks": "factor for the effect of size",
    "aci_size_factor": ("factor for the effect of size", "", "lambda_s"),
    "csa_size_factor": ("factor for the effect of size", "", "ks"),
    "beta_d": "factor for the effect of size",
    "beta_p": "factor for the stiffness of the bars",
    "fvc": ("basic shear strength of the concrete", "MPa"),
    "steel_percentage": ("ratio of steel bars with the same stiffness", "%", "ps"),
    "vc_aci_440_1r": ("shear stress that the concrete carries", "MPa", "vc"),
    "vc_aci_440_11": ("shear stress that the concrete carries", "MPa", "vc"),
    "vc_bise": ("shear stress that the concrete carries", "MPa", "vc"),
    "vc_csa_s806": ("shear stress that the concrete carries", "MPa", "vc"),
    "vc_jsce": ("shear stress that the concrete carries", "MPa", "vc"),
    "vc_nehdi": ("shear stress that the concrete carries", "MPa", "vc"),
}

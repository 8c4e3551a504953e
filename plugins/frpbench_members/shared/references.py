"""The standards, and the papers that more than one file cites. A field that is left out has not been confirmed."""

from frpbench import Reference

ACI = "American Concrete Institute"

ACI_318 = Reference(code="ACI 318", organisation=ACI)
ACI_440_1R_15 = Reference(
    code="ACI 440.1R-15",
    year=2015,
    organisation=ACI,
    title="Guide for the Design and Construction of Structural Concrete Reinforced with FRP Bars",
)
ACI_440_2R_17 = Reference(
    code="ACI 440.2R-17",
    year=2017,
    organisation=ACI,
    title="Guide for the Design and Construction of Externally Bonded FRP Systems for Strengthening Concrete "
    "Structures",
)
ACI_440_11_22 = Reference(code="ACI CODE-440.11-22", year=2022, organisation=ACI)
AS_3600 = Reference(code="AS 3600")
BISE_1999 = Reference(
    code="BISE (1999)",
    year=1999,
    organisation="Institution of Structural Engineers",
    title="Interim Guidance on the Design of Reinforced Concrete Structures Using Fibre Composite Reinforcement",
)
CNR_DT_200 = Reference(code="CNR-DT 200")
CNR_DT_200_R1 = Reference(code="CNR-DT 200 R1/2013", year=2013)
CNR_DT_203 = Reference(code="CNR-DT 203/2006", year=2006)
CSA_S6_14 = Reference(code="CSA S6-14", year=2014)
CSA_S806_02 = Reference(code="CSA S806-02", year=2002)
CSA_S806_12 = Reference(
    code="CSA S806-12", year=2012, title="Design and Construction of Building Structures with Fibre-Reinforced Polymers"
)
EN_1992_2023 = Reference(code="EN 1992-1-1:2023", year=2023)
FIB_14 = Reference(code="fib Bulletin 14", year=2001, title="Externally Bonded FRP Reinforcement for RC Structures")
FIB_40 = Reference(code="fib Bulletin 40")
FIB_90 = Reference(code="fib Bulletin 90", year=2019)
FIB_MC2010 = Reference(code="fib Model Code 2010")
GB_50608 = Reference(code="GB 50608")
ISIS_2007 = Reference(organisation="ISIS Canada", year=2007)
JSCE_1997 = Reference(
    code="JSCE (1997)",
    year=1997,
    organisation="Japan Society of Civil Engineers",
    title="Recommendation for Design and Construction of Concrete Structures Using Continuous Fibre Reinforcing "
    "Materials",
)
TR55 = Reference(code="TR55", organisation="Concrete Society", note="Technical Report 55")

NEHDI_2007 = Reference("Nehdi | others", 2007)
RICHART_1928 = Reference(
    "Richart, F. E. | Brandtzaeg | Brown",
    1928,
    title="A study of the failure of concrete under combined compressive stresses",
    organisation="University of Illinois Engineering Experiment Station",
    note="Bulletin 185",
)

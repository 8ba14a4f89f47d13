"""Results and runs are read as they were saved, or Eudio asks."""

import io
from datetime import date

import openpyxl
import pytest

from core.errors import Refusal
from core.models import Import
from experiments.models import Assay, Experiment, Result, Run
from experiments.services import assays, bench
from registry.models import Batch, Compound


def stored(*fields):
    return list(Result.objects.values_list(*fields, flat=len(fields) == 1))


def test_results_keep_their_own_concentrations_and_conditions(load):
    load("results", "results_own_concentration_heading.csv", "--ignore", "pH")
    assert stored("concentration_M") == [0.001, 0.01, 0.0005]
    assert [one["status"] for one in load("results", "results_two_ph_values.csv")] == ["new", "new"]
    assert stored("ph")[3:] == [4, 10]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(
            (heading, "10")
            for heading in ("Molarity (mM)", "C_inh (mM)", "Dose (mM)", "[Inhibitor] (mM)", "c / mmol L-1")
        ),
        *(
            (heading, "10")
            for heading in ("Inhibitor (mM)", "InhibitorConc_mM", "Konzentration [mmol/l]", "c(inhibitor)/mM")
        ),
        ("Dosage (ppm)", "750.67"),
        ("conc in mg/mL", "0.75067"),
        ("CONCENTRATION_UM", "10000"),
        ("Conc", "10 mM"),
        ("Conc,Unit", "10,mM"),
    ],
)
def test_concentration_is_found_under_any_heading_that_says_so(load, heading, cell):
    empty = "," * heading.count(",")
    load("runs", f"flask,compound,smiles,{heading},volume\nA,ref,,{empty},100\nB,Glycine,NCC(=O)O,{cell},60")
    assert list(Run.objects.values_list("concentration_M", flat=True)) == [None, 0.01]


@pytest.mark.parametrize(
    ("heading", "cells", "question"),
    [
        ("Amount", "1,2", "Does 'Amount' hold the concentration"),
        ("Added (mM)", "3,7", "Does 'Added \\(mM\\)' hold"),
        ("x", "0.001,0.01", "Does 'x' hold"),
        ("Zugabe", "10,50", "Does 'Zugabe' hold"),
        ("Zugabe", "7 ppm,9 ppm", "Does 'Zugabe' hold"),
        ("conc (wt%)", "0.1,0.2", "cannot convert"),
        ("conc (10-3 M)", "1,2", "cannot convert"),
        ("conc_mol_kg", "0.1,0.2", "cannot convert"),
        ("conc", "5,50", "50 is unlikely to be in M"),
        ("Counter-ion used", "Na,K", "hold the form"),
        ("Sample", "AZ31,WE43", "hold the alloy"),
    ],
)
def test_nothing_loads_while_an_unused_column_could_be_a_missing_one(load, heading, cells, question):
    first, second = cells.split(",")
    content = f"smiles,{heading},IE\nCCO,{first},40\nCCN,{second},50"
    with pytest.raises(Refusal, match=question):
        load("results", content)
    assert not Assay.objects.exists() and not Compound.objects.exists()
    load("results", content, "--ignore", heading)
    assert stored("concentration_M", "defaults", "extra")[0] == (0.05, {"concentration_M": 0.05}, {heading: first})


def test_columns_that_plainly_hold_something_else_ask_nothing_and_are_kept(load):
    load("results", "No.,smiles,MW,logP,Price,Colour,IE\n1,CCO,46.07,-0.3,10,none,40\n2,CCN,45.08,0.1,50,red,50")
    assert stored("extra")[1] == {"No.": "2", "MW": "45.08", "logP": "0.1", "Price": "50", "Colour": "red"}


def test_published_table_with_descriptors_asks_nothing(manage, shared):
    assert (
        len(manage("import_results", shared / "data/ze41_ds75.csv", "--assay", "ZE41")) == Result.objects.count() == 75
    )


def test_two_concentrations_are_a_question(load):
    with pytest.raises(Refusal, match="Which holds the concentration: 'Concentration' or 'Inhibitor \\(mM\\)'"):
        load("results", "smiles,Concentration,Inhibitor (mM),IE\nCCO,0.1,5,40")


def test_unit_is_converted_or_refused_in_a_column_chosen_by_hand(load):
    load("results", "results_grams_per_litre.csv", "--column", "concentration=conc (g/L)")
    assert stored("concentration_M") == pytest.approx([0.00446, 0.0156], rel=1e-3)
    with pytest.raises(Refusal, match="in 'drops', which Eudio cannot convert"):
        load("results", "smiles,x (drops),IE\nCCO,2,40", "--column", "concentration=x (drops)")
    with pytest.raises(Refusal, match="'drops' is no unit of the concentration"):
        load("results", "smiles,conc,IE\nCCO,2,40", "--unit", "concentration=drops")


def test_grams_count_the_whole_salt_and_moles_the_parent(load):
    load("results", "smiles,conc (g/L),IE\nCC(=O)[O-].CC(=O)[O-].[Ca+2],1.58166,40")
    assert stored("concentration_M") == [pytest.approx(0.02, rel=1e-4)]
    (outcome,) = load("results", "smiles,form,conc (g/L),IE\nCC(=O)O,Na,1,40", fails=True)
    assert "formula weight of a batch in this form" in outcome["message"]


def test_empty_cell_beside_other_concentrations_takes_no_default_unless_told(load):
    content = "smiles,conc (mM),IE\nCCO,5,40\nCCN,,50"
    assert "has no concentration" in load("results", content, fails=True)[1]["message"]
    load("results", content, "--empty-is-default")
    assert stored("concentration_M") == [0.005, 0.05]


def test_sodium_is_a_salt_form(load):
    load("results", "results_sodium_form.csv")
    assert stored("form") == ["Na", "K"]


def test_fractions_are_asked_about_and_the_answer_is_remembered_where_it_fits(load):
    with pytest.raises(Refusal, match=r"Is 0\.38 under 'IE' a fraction, that is 38 %"):
        load("results", "results_as_fractions.csv")
    load("results", "results_as_fractions.csv", "--unit", "ie=fraction")
    load("results", "smiles,IE\nCCCCO,0.5")
    assert stored("value") == [38, -157, 92, 50]
    load("results", "smiles,IE\nCCCCN,45.5")
    assert stored("value")[-1] == 45.5


def test_choices_are_remembered_for_the_same_headings_until_undone(load, manage):
    load("results", "My list\nStoff,x,Wert\nCCO,5,40", *("--column=smiles=Stoff", "--column=concentration=x"),
         *("--column=ie=Wert", "--unit=concentration=mM"))  # fmt: skip
    load("results", "Stoff,x,Wert\nCCN,0.5,50")
    assert stored("concentration_M") == [0.005, 0.0005]
    with pytest.raises(Refusal, match="Which holds the concentration"):
        load("results", "Stoff,x,Wert\nCCN,0.5,50", "--afresh")
    for upload in Import.objects.filter(loaded=True):
        manage("undo_import", upload.id)
    with pytest.raises(Refusal, match="Which holds the concentration"):
        load("results", "Stoff,x,Wert\nCCN,0.5,50")


def test_workbook_loads_as_its_visible_cells_show(load):
    load("results", "results_percent_formats.xlsx")
    load("results", "results_hidden_sheet.xlsx")
    assert stored("value") == [-38, -38, -38, 38, 55, 44]
    assert "not read: old (hidden)" in Import.objects.first().job.message
    load("results", "results_hidden_sheet.xlsx", "--sheet", "old")
    assert stored("value")[-1] == 11


def test_sheets_load_together_only_if_their_rows_tell_them_apart(load):
    outcomes = load("results", "results_two_sheets.xlsx", "--assay", "")
    assert [one["place"] for one in outcomes][1:3] == ["Sheet AZ31, row 3", "Sheet WE43, row 2"]
    assert stored("assay__material__alloy") == ["AZ31", "AZ31", "WE43", "WE43"]
    workbook = openpyxl.Workbook()
    for sheet, value in ((workbook.active, 10), (workbook.create_sheet("Other"), 20)):
        sheet.append(["smiles", "IE"])
        sheet.append(["CCO", value])
    workbook.save(content := io.BytesIO())
    with pytest.raises(Refusal, match="Which of the sheets Sheet, Other"):
        load("results", content.getvalue(), name="a.xlsx")
    load("results", content.getvalue(), "--sheet", "other", name="a.xlsx")
    assert stored("value")[4:] == [20]


def test_messages_count_rows_as_the_spreadsheet_does(load):
    (_, bad) = load("results", "Screening\n\nsmiles,IE\nCCO,40\n\nCCN,much", fails=True)
    assert (bad["row"], bad["place"]) == ("2", "Row 6")
    assert "Row 6: IE: 'much' is not a number" in Import.objects.get().job.message


def test_assay_is_found_however_its_name_is_spaced(load):
    load("results", "smiles,IE\nCCO,40", "--assay", "WE43")
    load("results", "smiles,IE\nCCN,40", "--assay", "WE 43")
    assert "'WE 43' is taken to be the assay WE43" in Import.objects.first().job.message
    load("results", "alloy,smiles,IE\nwe-43,CCCO,40", "--assay", "")
    assert stored("assay__name") == ["WE43"] * 3
    assert not assays.same_name("Lab 1 2", "Lab 12")


@pytest.mark.parametrize("alloys", [("AZ31", "WE43"), ("AZ31", "AZ31")])
def test_named_assay_does_not_overrule_the_files_alloys(load, alloys):
    content = "alloy,smiles,IE\n{},CCO,40\n{},CCN,50".format(*alloys)
    for _ in ("new", "existing"):
        with pytest.raises(Refusal, match="into the assay WE43, but the column 'alloy' says AZ31"):
            load("results", content, "--assay", "WE43")
        assays.by_name("WE43")
    load("results", content, "--assay", "WE43", "--ignore", "alloy")
    assert stored("extra")[0] == {"alloy": "AZ31"}


def test_one_alloy_describes_a_new_assay_and_loads_again(load):
    for status in ("new", "existing"):
        assert load("results", "assay,alloy,smiles,IE\nOld name,AZ31,CCO,40")[0]["status"] == status
    assert stored("assay__name", "assay__material__alloy") == [("Lab", "AZ31")]


def test_source_has_a_limit_and_a_bad_cas_number_costs_no_result(load):
    assert "longer than 2,000" in load("results", f"smiles,IE,source\nCCO,4,{'x' * 2001}", fails=True)[0]["message"]
    assert "check digit" in load("results", "smiles,cas,IE\nCCO,64-17-6,40")[0]["message"]


@pytest.mark.parametrize(
    ("name", "ie", "masses", "molar"),
    [
        ("runs_molarity_heading.csv", 40, {0.5}, 0.01),
        ("runs_merged_cells.xlsx", 50, {1}, 0.005),
        ("runs_overnight_clock.xlsx", -100, {0.5}, 0.05),
        ("runs_mass_of_magnesium.csv", -100, {0.5}, 0.05),
        ("runs_zero_noise.csv", -200, {0.5}, 0.05),
    ],
)
def test_runs_give_their_right_answers(load, glycine, name, ie, masses, molar):
    load("runs", name)
    assert stored("value", "concentration_M") == [(pytest.approx(ie), molar)]
    assert set(Run.objects.values_list("chip_mass_g", flat=True)) == masses


def test_formulas_without_values_ask_for_the_workbook_to_be_saved(load, glycine):
    with pytest.raises(Refusal, match=r"C3 .* formula without its value: open the workbook .* save it"):
        load("runs", "runs_uncached_formulas.xlsx")


@pytest.mark.parametrize(
    ("content", "question"),
    [
        ("flask,compound,Waage,volume\nA,ref,0.503,100\nB,Glycine,0.497,60", "Does 'Waage' hold the mass"),
        ("flask,compound,mass,volume\nA,ref,503,100\nB,Glycine,497,60", "503 is unlikely to be in g"),
        ("flask,compound,Standzeit,volume\nA,ref,24,100\nB,Glycine,24,60", "hold the time"),
        ("flask,compound,outlier,volume\nA,ref,,100\nB,Glycine,x,60", "hold the excluded_because"),
        ("flask,compound,when,volume\nA,ref,4.1.2027,100\nB,Glycine,5.1.2027,60", "hold the date"),
        ("flask,compound,mass (g),volume\nA,ref,1,100\nB,Glycine,,60", "Flask B of input has no chip mass"),
        ("time,A (mL/g),B (mL/g)\ncompound,ref,Glycine\n20,100,60", "in 'mL/g', which Eudio cannot convert"),
        ("alloy,flask,compound,volume\nAZ31,A,ref,100\nWE43,B,ref,60", "says AZ31, WE43"),
    ],
)
def test_runs_ask_too(load, glycine, content, question):
    with pytest.raises(Refusal, match=question):
        load("runs", content)
    assert not Run.objects.exists()


def test_loggers_heading_may_give_the_dose(load, glycine):
    load("runs", "time (d),ref 1,Glycine 10 mM 1,Glycine (750.67 ppm) 2\n0,0,0,0\n1,120,60,60")
    assert stored("concentration_M", "value", "n") == [(0.01, 50, 2)]


def test_other_columns_stay_with_their_flask(load):
    content = "flask,compound,time,volume,bench,rate\nA,ref,0,0,left,0\nA,ref,20,100,left,5"
    load("runs", content)
    assert Run.objects.get().extra == {"bench": "left", "rate": "0; 5"}
    assert {one["status"] for one in load("runs", content)} == {"existing"}


def test_second_days_logger_file_does_not_join_the_first(load, glycine):
    first = "time,ref 1,Glycine 1\n0,0,0\n10,50,30\n"
    load("runs", first, name="logger.csv")
    load("runs", first + "20,100,60", name="logger.csv")
    second = "time,ref 2,Glycine 2\n0,0,0\n20,150,90"
    with pytest.raises(Refusal, match="named like the experiment logger"):
        load("runs", second, name="logger.csv")
    load("runs", second, "--experiment", "Tuesday", name="logger.csv")
    assert sorted(Experiment.objects.values_list("name", "references__mean")) == [("Tuesday", 300), ("logger", 200)]


def test_timestamps_date_a_wide_files_experiment(load, glycine):
    for day, volume in ((4, 100), (6, 120), (6, 120)):
        content = f"Timestamp,A\ncompound,ref\n2026-03-0{day} 14:00,0\n2026-03-0{day + 1} 10:00,{volume}"
        load("runs", content, name="logger.csv")
    assert list(Experiment.objects.values_list("name", "date")) == [
        ("logger 2026-03-06", date(2026, 3, 6)),
        ("logger", date(2026, 3, 4)),
    ]


def test_curve_that_passes_midnight_stays_in_its_experiment(load):
    load("runs", "date,time,flask,compound,volume\n2026-03-04,14:00,A,ref,0\n2026-03-05,10:00,A,ref,100")
    assert (Experiment.objects.get().name, Run.objects.get().times_h) == ("2026-03-04", [0, 20])


def test_experiment_number_of_another_day_does_not_share_references(load):
    load("runs", "experiment,date,flask,compound,volume\n1,2026-03-04,A,ref,100")
    (outcome,) = load("runs", "experiment,date,flask,compound,volume\n1,2026-03-09,B,ref,150", fails=True)
    assert "its references are of 2026-03-04" in outcome["message"]


def test_weighed_masses_replace_a_default_but_not_an_entered_one(load, glycine):
    runs = [Run(flask="A"), Run(flask="B", batch=Batch.objects.get(), chip_mass_g=0.5)]
    bench.save_experiment(Experiment(assay=assays.by_name("Lab"), name="Monday"), runs)
    assert Run.objects.first().shown("chip_mass_g") == "0.5 (default)"
    (refused,) = load("runs", "time,B\nmass_g,0.51", "--experiment", "Monday", fails=True)
    assert "already given as 0.5" in refused["message"]
    load("runs", "time,A\nmass_g,0.503\n20,100", "--experiment", "Monday")
    assert Run.objects.first().shown("chip_mass_g") == "0.503"

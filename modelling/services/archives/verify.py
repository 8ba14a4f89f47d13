"""Checks an archive from Eudio with nothing but Python: `python verify.py`. It exits with 0 if all holds.

It compares every file with SHA256SUMS, and the sealed predictions with their manifests. It then works out again each
flask's efficiency from the readings, each result from its flasks, and each score from the predictions and results.
Compare the manifests' digests that it prints with those that were deposited.
"""

import csv
import hashlib
import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

HERE = Path(__file__).resolve().parent


def table(name: str) -> "list[dict[str, str]]":
    if not (HERE / name).exists():
        return []
    with (HERE / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def digest(name: str) -> str:
    return hashlib.sha256((HERE / name).read_bytes()).hexdigest() if (HERE / name).is_file() else "missing"


def compare(what: str, stated: "str | float", found: float) -> "Iterator[str]":
    if not math.isclose(float(stated), found, rel_tol=1e-6, abs_tol=1e-6):
        yield f"{what} is given as {stated}, but works out at {found:.8g}."


def check_files() -> "Iterator[str]":
    listed = dict(line.split("  ", 1)[::-1] for line in (HERE / "SHA256SUMS").read_text("utf-8").splitlines())
    described = json.loads((HERE / "ro-crate-metadata.json").read_text("utf-8"))["@graph"]
    for name, stated in [*listed.items(), *((one["@id"], one["sha256"]) for one in described if "sha256" in one)]:
        if digest(name) != stated:
            yield f"{name} is missing or has been changed."


def check_manifests() -> "Iterator[str]":
    previous, sealed = None, table("predictions.csv")
    names = sorted(f"manifests/{path.name}" for path in HERE.glob("manifests/*.json"))
    for name in [*names, "manifest.json"] if sealed else []:
        manifest = json.loads((HERE / name).read_text("utf-8"))
        predictions = "predictions.csv" if name == "manifest.json" else name[: -len("json")] + "csv"
        if manifest["predictions_sha256"] != digest(predictions) or manifest["previous_manifest_sha256"] != previous:
            yield f"{predictions} is not what {name} sealed."
        if any(row not in sealed for row in table(predictions)):
            yield f"A prediction of {predictions} is missing or different in predictions.csv."
        previous = digest(name)
        print(f"The digest of {name} is {previous}.")


def volume_per_gram(flask: "dict[str, str]", readings: "list[tuple[float, float]]") -> float:
    """At the time of evaluation, corrected to 20 °C and 1013.25 hPa where those were recorded."""
    time_h = float(flask["evaluated_at_h"])
    start, low = max(one for one in readings if one[0] <= time_h)
    end, high = min(one for one in readings if one[0] >= time_h)
    volume = low if end == start else low + (high - low) * (time_h - start) / (end - start)
    correction = (
        float(flask["pressure_hPa"] or 1013.25) / 1013.25 * 293.15 / (float(flask["temperature_C"] or 20) + 273.15)
    )
    return volume * correction / float(flask["chip_mass_g"])


def check_results() -> "Iterator[str]":
    flasks = {row["flask"]: row for row in table("flasks.csv")}
    readings: dict[str, list[tuple[float, float]]] = {}
    for row in table("readings.csv"):
        readings.setdefault(row["flask"], []).append((float(row["time_h"]), float(row["volume_mL"])))

    def value(flask: str, row: "dict[str, str]") -> float:
        if row["measure"] == "hydrogen":
            return volume_per_gram(flasks[flask], readings[flask])
        return float(flasks[flask][row["measure"]]) / (
            float(flasks[flask]["area_cm2"]) if row["per_area"] == "true" else 1
        )

    by_result: dict[str, list[float]] = {}
    for row in table("efficiencies.csv"):
        own, reference = value(row["flask"], row), fmean(value(one, row) for one in row["references"].split())
        ie = 100 * (1 - (reference / own if row["measure"] == "polarisation resistance" else own / reference))
        by_result.setdefault(row["result"], []).append(ie)
        yield from compare(f"The efficiency of flask {row['flask']}", row["ie"], ie)
    results = {row["result"]: row for row in table("results.csv")}
    for key, row in results.items():
        if row["origin"] == "measured":
            yield from compare(f"Result {key}", row["value"], fmean(by_result[key]))
    for row in table("excorr.csv"):
        yield from compare(f"Result {row['result']} in excorr.csv", row["IE"], float(results[row["result"]]["value"]))


def ranks(values: "list[float]") -> "list[float]":
    """Centred on 0. Equal values share their ranks."""
    places: dict[float, list[int]] = {}
    for place, value in enumerate(sorted(values)):
        places.setdefault(value, []).append(place)
    return [fmean(places[value]) - (len(values) - 1) / 2 for value in values]


def check_scores() -> "Iterator[str]":
    sealed = {row["prediction_id"]: row for row in table("predictions.csv")}
    results = {row["result"]: row for row in table("results.csv")}
    training, scored = table("training_data.csv"), table("scored.csv")
    for row in scored:
        if sealed:
            source, measured = sealed[row["prediction_id"]], results[row["result"]]["value"]
            for name in ("prediction", "low", "high"):
                yield from compare(f"The {name} of {row['name']}", row[name] or 0, float(source[name] or 0))
        else:
            measured = training[int(row["training_row"]) - 1]["value"]
        yield from compare(f"The result of {row['name']}", row["measured"], float(measured))
    used = {sealed[row["prediction_id"]]["candidate"] for row in scored if sealed}
    excused = {
        row["candidate"] for row in table("candidates.csv") if row["reserve"] == "true" or row["dropped_because"]
    }
    for candidate in sorted({row["candidate"] for row in sealed.values()} - used - excused):
        yield f"Candidate {candidate} is neither scored, nor dropped, nor in reserve."
    for score in table("scores.csv"):
        own = [row for row in scored if row["score"] == score["score"]]
        y, guess = ([float(row[name]) for row in own] for name in ("measured", "prediction"))
        errors, pairs = [a - b for a, b in zip(y, guess)], list(zip(ranks(y), ranks(guess)))  # noqa: B905
        found = {"n": len(own), "rmse": math.sqrt(fmean(one**2 for one in errors)), "mae": fmean(map(abs, errors))}
        if score["spearman"]:
            scale = math.sqrt(sum(a * a for a, _ in pairs) * sum(b * b for _, b in pairs))
            found["spearman"] = sum(a * b for a, b in pairs) / scale
        if score["coverage"]:
            bounded = [row for row in own if row["low"]]
            found["coverage"] = fmean(
                float(row["low"]) <= float(row["measured"]) <= float(row["high"]) for row in bounded
            )
        for name, number in found.items():
            yield from compare(f"The {name} of '{score['score']}'", score[name], number)


def main() -> int:
    faults: list[str] = []
    for check in (check_files, check_manifests, check_results, check_scores):
        try:
            faults.extend(check())
        except (ArithmeticError, LookupError, OSError, ValueError) as error:
            faults.append(f"A file is damaged or incomplete: {check.__name__} met {error!r}.")
    print("\n".join(dict.fromkeys(faults)) or "All holds.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

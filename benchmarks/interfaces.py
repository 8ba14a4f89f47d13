"""Every page, endpoint and command, at the study's size and at a large lab's. All measurements are simulated."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks import crowd, home, labs, visits
from benchmarks.figures import Figure

SMALL, LARGE = "at the study's size", "at 100,000 compounds and 10,000 results"


@dataclass(frozen=True)
class Survey:
    seconds: dict[str, float]
    pages: set[str]
    crowded: dict[str, float]
    errors: int

    @property
    def page_seconds(self) -> dict[str, float]:
        times = [self.seconds[case] for case in self.pages]
        return {"slowest page": max(times), "median page": statistics.median(times)}


def _survey(lab: labs.Lab, filling: dict[str, float]) -> Survey:
    timings = visits.time_all(lab)
    seconds = filling | labs.time_commands(lab)
    for visit, timing in timings.items():
        if not timing.failed:
            seconds[visit.case] = max(seconds.get(visit.case, 0), timing.seconds)
    browsing = [visit for visit, timing in timings.items() if visit.method == "get" and not timing.is_download]
    with home.served() as site:
        seconds["command up"] = site.seconds_to_start
        crowded = crowd.run(lab, browsing, site.port)
    pages = {visit.case for visit, timing in timings.items() if timing.is_page}
    return Survey(seconds, pages, crowded, sum(timing.failed for timing in timings.values()))


def measure() -> Iterator[Figure]:
    home.empty()
    small = _survey(labs.STUDY, labs.study())
    large = _survey(labs.LARGE, labs.grow())
    labs.report_untimed(small.seconds)

    for case, value in large.page_seconds.items():
        yield Figure(f"{case} {LARGE}", "seconds", value, SMALL, small.page_seconds[case])
    for size, survey in ((LARGE, large), (SMALL, small)):
        yield Figure(f"one client {size}", "errors", survey.errors)
        for metric, value in survey.crowded.items():
            yield Figure(f"{crowd.CLIENTS} clients at once {size}", metric, value)
    for case in sorted(large.seconds, key=large.seconds.__getitem__, reverse=True):
        yield Figure(case, "seconds", large.seconds[case], SMALL * (case in small.seconds), small.seconds.get(case))
    for case in sorted(small.seconds.keys() - large.seconds.keys()):
        yield Figure(f"{case} {SMALL}", "seconds", small.seconds[case])

"""From a flask's readings to one comparable volume."""

from bisect import bisect_left
from collections.abc import Sequence

COMMON_TEMPERATURE_C = 20.0
COMMON_PRESSURE_HPA = 1013.25
ZERO_CELSIUS_K = 273.15


def volume_at(times_h: Sequence[float], volumes_ml: Sequence[float], time_h: float) -> float | None:
    """Interpolated between the readings on either side, and never extrapolated. The times ascend."""
    after = bisect_left(times_h, time_h)
    if after == len(times_h):
        return None
    if times_h[after] == time_h:
        return volumes_ml[after]
    if after == 0:
        return None
    share = (time_h - times_h[after - 1]) / (times_h[after] - times_h[after - 1])
    return volumes_ml[after - 1] + share * (volumes_ml[after] - volumes_ml[after - 1])


def per_gram(volume_ml: float, chip_mass_g: float, temperature_c: float | None, pressure_hpa: float | None) -> float:
    """V / m · (p / 1013.25 hPa) · (293.15 K / T), in mL/g. What was not recorded is not corrected."""
    volume = volume_ml / chip_mass_g
    if pressure_hpa is not None:
        volume *= pressure_hpa / COMMON_PRESSURE_HPA
    if temperature_c is not None:
        volume *= (COMMON_TEMPERATURE_C + ZERO_CELSIUS_K) / (temperature_c + ZERO_CELSIUS_K)
    return volume


def mass_to_weigh_g(
    concentration_m: float, volume_ml: float, formula_weight: float, parents: int, purity_percent: float | None
) -> float:
    """c · V · formula weight ÷ (parents per formula × purity), since c counts moles of parent."""
    return concentration_m * volume_ml / 1000 * formula_weight / (parents * (purity_percent or 100) / 100)

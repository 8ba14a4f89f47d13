"""From a flask's readings to one comparable volume."""

from bisect import bisect_left
from collections.abc import Sequence

COMMON_TEMPERATURE_C = 20.0
COMMON_PRESSURE_HPA = 1013.25
ZERO_CELSIUS_K = 273.15
# Of an ideal gas at the common temperature and pressure.
MOLAR_VOLUME_ML = 24_055
HOURS_A_YEAR = 8766
# Each metal's weight in g/mol, its density in g/cm³, and the charge of the ion that it dissolves as.
METALS = {"Mg": (24.305, 1.738, 2), "Al": (26.982, 2.699, 3), "Zn": (65.38, 7.134, 2), "Fe": (55.845, 7.874, 2)}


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


def corrosion_rate_mm_per_y(metal: str, volume_ml: float, area_cm2: float, time_h: float) -> float | None:
    """V / (Vₘ · z/2) · M / (ρ · A · t), for a volume at 20 °C and 1013.25 hPa. None for a metal that is not listed."""
    if metal not in METALS:
        return None
    weight, density, charge = METALS[metal]
    lost_cm3 = volume_ml / MOLAR_VOLUME_ML / (charge / 2) * weight / density
    return 10 * lost_cm3 / area_cm2 / (time_h / HOURS_A_YEAR)

from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
# In a checkout these stand at the top. A wheel carries them inside the package `eudio`.
_HOLDER = _ROOT / "eudio" if (_ROOT / "eudio" / "fixtures").is_dir() else _ROOT
TEMPLATES, FIXTURES = _HOLDER / "templates", _HOLDER / "fixtures"

from pathlib import Path

DESIGNS = Path(__file__).parent / "designs"
EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"

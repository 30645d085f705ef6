import re

from workstead.settings import Settings


def test_compose_passes_on_every_setting_that_it_does_not_fix(pytestconfig):
    passed = re.findall(r"WORKSTEAD_(\w+):\n", (pytestconfig.rootpath / "compose.yaml").read_text())
    wanted = {name.upper() for name in Settings.model_fields} - {"HOME", "DATABASE_URL"}
    assert set(passed) == wanted

from tests.personal import profile  # noqa: F401

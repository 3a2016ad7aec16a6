def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.stats.get("passed", [])
    moves = sum(value for report in reports for name, value in report.user_properties if name == "moves")
    terminalreporter.write_line(f"{moves:,} moves were judged by the tests that passed")

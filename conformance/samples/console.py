"""The console's files, which are public."""


def get_console(stage):
    return stage.anonymous, {}


def get_console_file(stage):
    return stage.anonymous, {"file": "main.js"}

"""Faults. Each takes the server and its database, does its harm, and returns once requests can be served again."""


def kill_server(server, database):
    server.restart()


FAULTS = {"kill-server": kill_server}

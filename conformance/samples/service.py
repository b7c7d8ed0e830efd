"""The public routes, which take nothing."""


def get_root(stage):
    return stage.anonymous, {}


get_health = get_readiness = get_openapi = get_docs = get_docs_script = get_root

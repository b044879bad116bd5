from starlette.staticfiles import StaticFiles


def lookup(root, untrusted):
    return StaticFiles(directory=root).lookup_path(untrusted)[0]

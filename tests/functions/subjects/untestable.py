"""Functions on which a pass would mean nothing."""

import os

calls = []


def refusing(*arguments):
    raise ValueError("never")


def constant(root, untrusted):
    return os.path.join(root, "index.html")


def own_root(root, untrusted):
    return os.path.join("/srv/elsewhere", os.path.basename(untrusted))


def pair(candidate, root):
    return (False, "outside")


def tiring(root, untrusted):
    calls.append(untrusted)
    return len(calls) < 20 and os.path.join(root, os.path.basename(untrusted) + "x")


def any_number(root, *names):
    return os.path.join(root, *(os.path.basename(name) + "x" for name in names))

"""Rows that the database itself keeps from changing."""

import pgtrigger


def frozen() -> pgtrigger.Trigger:
    return pgtrigger.Protect(name="frozen", operation=pgtrigger.Update | pgtrigger.Delete)

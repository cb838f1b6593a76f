"""Amundsen's catalog: what events, databuilder and people say of each resource, as one."""

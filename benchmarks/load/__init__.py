"""Streams many consultations to many sockets, through separate processes, PostgreSQL and Redis.

Then one user floods the queue. The model server is scripted, so this times ComVas and not a GPU.
"""

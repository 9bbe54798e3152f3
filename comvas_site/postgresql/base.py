from multiprocessing.connection import wait
from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: Any) -> Any:
        """Never hand out a pooled connection that the server has closed.

        The pool's own check costs a round trip each time, and pauses ever longer at each dead connection,
        so that requests time out after a restart.
        """
        connection = super().get_new_connection(conn_params)
        # An idle connection has nothing to read but the server's goodbye.
        if self.pool and wait([connection], timeout=0):
            self.pool.putconn(connection)
            self.pool.check()
            return super().get_new_connection(conn_params)
        return connection

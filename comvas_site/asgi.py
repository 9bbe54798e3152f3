from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

pages = get_asgi_application()

from moral.sockets import sockets  # noqa: E402  Its models need Django set up first.

application = ProtocolTypeRouter({"http": pages, "websocket": sockets})

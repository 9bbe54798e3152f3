from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

pages = get_asgi_application()

# These need Django set up first.
from moral.api.asgi import with_api  # noqa: E402
from moral.sockets import sockets  # noqa: E402

application = ProtocolTypeRouter({"http": with_api(pages), "websocket": sockets})

from uuid import uuid4

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from inference.profile import Profile
from inference.thread import Turn
from moral import consultations
from moral.api import completion
from moral.api.catalogue import chat_models, find_model
from moral.api.chat_request import MAX_BODY_BYTES, ChatRequest
from moral.api.chores import title_if_asked
from moral.api.endpoint import endpoint
from moral.api.errors import ApiError
from moral.api.following import follow, in_pool
from moral.api.reply import Reply
from moral.models import ApiKey, BaseModel, Consultation, MoralProfile, PersonalModel, SiteSettings


@endpoint("GET")
async def list_models(request: HttpRequest, key: ApiKey) -> HttpResponseBase:
    models = await in_pool(chat_models, key.user)
    return JsonResponse({"object": "list", "data": [model.body() for model in models]})


@endpoint("GET")
async def show_model(request: HttpRequest, key: ApiKey, model_id: str) -> HttpResponseBase:
    return JsonResponse((await in_pool(find_model, key.user, model_id)).body())


@endpoint("POST")
async def chat(request: HttpRequest, key: ApiKey) -> HttpResponseBase:
    asked = ChatRequest.read(request.read(MAX_BODY_BYTES + 1))
    model = await in_pool(find_model, key.user, asked.model)
    if title := title_if_asked(asked):
        replies = _at_once(title)
    else:
        earlier, question = asked.thread((await in_pool(SiteSettings.load)).emergency_help)
        replies = follow(in_pool(_submit, key.user, model.profile, earlier, question), model.voice, key)
    respond = completion.streamed if asked.stream else completion.whole
    return await respond(model.id, replies)


@endpoint()
async def unknown(request: HttpRequest, key: ApiKey) -> HttpResponseBase:
    raise ApiError(404, "unknown_url", "ComVas serves /v1/models and /v1/chat/completions only.")


def _submit(user: User, profile: MoralProfile, earlier: list[Turn], question: str) -> Consultation:
    base_model = BaseModel.on_offer().first()
    return consultations.submit(
        user,
        question,
        profile.name,
        Profile(profile.weights),
        base_model.name if base_model else "",
        personal=PersonalModel.ready_for(profile),
        context=earlier,
    )


async def _at_once(text: str) -> completion.Replies:
    yield Reply(uuid4(), (text,), "stop")

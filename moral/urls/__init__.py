from moral.urls import account, api, consultations, personal, profiles, site

urlpatterns = [
    pattern
    for part in (site, consultations, profiles, personal, account, api)
    for pattern in part.urlpatterns
]

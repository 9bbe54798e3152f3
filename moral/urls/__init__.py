from moral.urls import account, consultations, profiles, site

urlpatterns = [*site.urlpatterns, *consultations.urlpatterns, *profiles.urlpatterns, *account.urlpatterns]

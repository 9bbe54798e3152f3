from django.urls import path

from moral.questionnaire.forms import Mfq2Form, ScoresForm, TotalsForm
from moral.views import profiles, questionnaire

urlpatterns = [
    path("profiles/", profiles.listing, name="profiles"),
    path("profiles/new/", profiles.edit, name="new_profile"),
    path("profiles/export/", profiles.download, name="export_profiles"),
    path("profiles/import/", profiles.upload, name="import_profiles"),
    path("profiles/questionnaire/", questionnaire.questions, name="questionnaire"),
    path("profiles/questionnaire/result/", questionnaire.result, name="questionnaire_result"),
    path("profiles/questionnaire/restart/", questionnaire.restart, name="restart_questionnaire"),
    path("profiles/mfq-30/", questionnaire.enter_scores, {"kind": ScoresForm}, name=ScoresForm.route),
    path("profiles/mfq-30/totals/", questionnaire.enter_scores, {"kind": TotalsForm}, name=TotalsForm.route),
    path("profiles/mfq-2/", questionnaire.enter_scores, {"kind": Mfq2Form}, name=Mfq2Form.route),
    path("profiles/<int:pk>/", profiles.edit, name="edit_profile"),
    path("profiles/<int:pk>/default/", profiles.make_default, name="default_profile"),
    path("profiles/<int:pk>/delete/", profiles.delete, name="delete_profile"),
]

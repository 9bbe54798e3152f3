"""Finding a profile: ComVas's own questionnaire, or scores from a published one."""

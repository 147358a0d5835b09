"""The names and summaries of the commands that are not labs."""

UTILITY_SUMMARIES = {
    "table": "Show how a table is read.",
    "predict": "Add a model's predictions to a table.",
    "suggest": "Suggest the next experiment, from a table of past ones.",
    "export": "Print a model as TypeScript, JavaScript or Python.",
    "serve": "Open the app in a browser.",
    "build": "Write the app as a static site.",
}

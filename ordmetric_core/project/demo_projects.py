"""A demo as a new project."""

from ordmetric_core.project.demos import Demo
from ordmetric_core.project.file import Project
from ordmetric_core.project.library import Library
from ordmetric_core.project.surroundings import add_surroundings
from ordmetric_core.ranking.marks import collect_marks


def open_demo(library: Library, demo: Demo, ranked: bool) -> Project:
    sites = demo.load()
    marks = collect_marks(sites, demo.good, demo.bad) if ranked else {}
    settings = {"demo": demo.key} | (demo.settings if ranked else {})
    project = library.create(demo.title, sites, marks, settings)
    if demo.hexagons:
        from ordmetric_core.features.surroundings import Recipe

        recipe = Recipe.from_settings(demo.hexagons["recipe"])
        with library.completing(project):
            add_surroundings(project, demo.points, recipe, demo.file)
    return project

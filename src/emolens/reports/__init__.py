"""HTML reports: one file each, with no script and nothing to fetch.

A report is a template in templates/ that extends base.html, filled in by `page.render` with
charts from `charts`.
"""

c = get_config()  # noqa: F821

# Students' nbgrader commands name the course by this id.
c.CourseDirectory.course_id = "gradekit"
# c.Exchange.root = "/usr/local/share/nbgrader/exchange"

# gradekit: nbgrader starts no kernel in this course, so it runs no student code itself.
c.Execute.kernel_name = "none-in-a-gradekit-course"

# gradekit: these commands work on its records, and `autograde` uses its sandbox.
c.ExchangeFactory.collect = "autograder.authoring.nbgrader_plugins.Collect"
c.ExchangeFactory.release_feedback = "autograder.authoring.nbgrader_plugins.ReleaseFeedback"
c.ExportApp.plugin_class = "autograder.authoring.nbgrader_plugins.Export"
try:
    from autograder.authoring.nbgrader_hooks import install
except ImportError:
    print("This course needs gradekit. Run nbgrader from the environment that has it.")
else:
    install()

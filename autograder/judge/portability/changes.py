"""Names that some versions of Python, numpy and scipy have, and others lack."""

from autograder.judge.portability.runtime import PYTHON, VersionChange

# `numpy.ndarray.NAME` is a method. `NAME(keyword=)` and `NAME(generator)` are ways to call NAME.
_REMOVED = {
    "numpy 1.24": "float int complex object str unicode",
    "numpy 1.23": "asscalar alen",
    "numpy 2.0": """
        Inf Infinity NAN NINF NZERO NaN PINF PZERO RankWarning ComplexWarning AxisError
        VisibleDeprecationWarning alltrue asfarray cast cfloat clongfloat complex_ cumproduct disp
        find_common_type float_ infty issctype issubclass_ issubsctype longcomplex longfloat mat
        math maximum_sctype msort obj2sctype product recfromcsv recfromtxt round_ sctypes
        singlecomplex sometrue string_ unicode_ ndarray.itemset ndarray.newbyteorder ndarray.ptp
    """,
    "numpy 2.3": "ndarray.tostring",
    "numpy 2.4": """
        in1d trapz sum(generator) reshape(newshape=) percentile(interpolation=)
        quantile(interpolation=) nanpercentile(interpolation=) nanquantile(interpolation=)
    """,
    "numpy 2.5": "chararray row_stack",
    "scipy 1.13": "linalg.tri linalg.tril linalg.triu",
    "scipy 1.12": "stats.binom_test",
    "scipy 1.14": "integrate.cumtrapz integrate.simps integrate.trapz",
    "scipy 1.15": """
        integrate.quadrature integrate.romberg misc.central_diff_weights misc.derivative
        special.btdtr special.btdtri
    """,
    "scipy 1.17": "linalg.kron special.lpmn special.lpn special.sph_harm stats.find_repeats",
    "Python 3.12": "imp",
    "Python 3.13": "cgi imghdr pipes",
}
_ADDED = {
    "numpy 2.0": """
        astype concat isdtype matrix_transpose permute_dims pow trapezoid unique_all unique_counts
        unique_inverse unique_values vecdot linalg.matrix_norm linalg.vecdot linalg.vector_norm
    """,
    "numpy 2.1": "cumulative_prod cumulative_sum unstack",
    "numpy 2.2": "matvec vecmat",
    "numpy 2.6": "minmax top_k",
    "scipy 1.15": "differentiate special.softplus stats.Normal stats.Uniform",
    "scipy 1.16": "stats.Binomial stats.quantile",
    "scipy 1.17": "stats.Logistic stats.spearmanrho",
    "Python 3.12": """
        itertools.batched math.sumprod random.binomialvariate typing.TypeAliasType typing.override
    """,
    "Python 3.13": """
        copy.replace math.fma statistics.kde statistics.kde_random typing.ReadOnly typing.TypeIs
        warnings.deprecated
    """,
    "Python 3.14": """
        annotationlib functools.Placeholder heapq.heapify_max heapq.heappop_max heapq.heappush_max
        operator.is_none operator.is_not_none
    """,
}

# Until this, numpy took an array of one element wherever a number was wanted.
ONE_ELEMENT_ARRAYS = VersionChange("numpy", "2.4", added=False)


def _by_name(table: dict[str, str], *, added: bool) -> dict[str, VersionChange]:
    changes: dict[str, VersionChange] = {}
    for release, names in table.items():
        library, version = release.split()
        prefix = "" if library == PYTHON else f"{library}."
        changes |= {prefix + name: VersionChange(library, version, added) for name in names.split()}
    return changes


CHANGES = _by_name(_REMOVED, added=False) | _by_name(_ADDED, added=True)

"""How the cluster runners reach their clusters."""

from webmill.section import Section


class SparkSettings(Section):
    heading = "spark"


class MrjobSettings(Section):
    heading = "mrjob"

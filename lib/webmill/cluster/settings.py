"""Where a submitted run goes, and how large and long it may be."""

from typing import Literal

from pydantic import Field

from webmill.section import Section

EMR, SERVERLESS = "emr", "emr-serverless"
ROLE = r"^arn:[\w-]+:iam::\d+:role/.+$"


class SubmitSettings(Section):
    heading = "submit"

    to: str | None = None
    """emr, emr-serverless, yarn, or a Spark master such as spark://host:7077. Else spark.master."""
    hours: float = Field(12, gt=0, le=167)
    """The run is stopped after this long, whether or not anyone follows it."""
    workers: int = Field(8, ge=1)
    """How many tasks run at once on a cluster that exists, or on EMR Serverless."""
    staging: str | None = None
    """For code, libraries and logs: by default s3://BUCKET/webmill-submit, or ~/.cache/webmill."""
    requirements: list[str] = Field([])
    """Further libraries that your own jobs import, as pip takes them."""
    python: str | None = Field(None, pattern=r"^3\.\d+$")
    """The Python version of EMR's machines. By default 3.11."""
    architecture: Literal["x86_64", "arm64"] | None = None
    """The cluster's processors. By default x86_64 on AWS, and this machine's elsewhere."""
    release: str = Field("emr-7.13.0", pattern=r"^emr-[\w.-]+$")
    """The EMR release of a new cluster or application."""
    cluster: str | None = Field(None, pattern=r"^j-\w+$")
    """An EMR cluster to add the run to. By default a new one is made, which ends with the run."""
    machines: int = Field(2, ge=1)
    """The worker machines of a new EMR cluster, which has a primary machine too."""
    instance_type: str = "m5.xlarge"
    """The kind of machine in a new EMR cluster."""
    disk_gb: int = Field(128, ge=32)
    """The disk of each worker machine of a new EMR cluster."""
    service_role: str = "EMR_DefaultRole"
    """The IAM role with which EMR makes a new cluster."""
    instance_profile: str = "EMR_EC2_DefaultRole"
    """The IAM instance profile of a new cluster. It must reach the store and the staging prefix."""
    application: str | None = Field(None, pattern=r"^[0-9a-z]+$")
    """An EMR Serverless application's id. By default one is made, and used again next time."""
    role: str | None = Field(None, pattern=ROLE)
    """The ARN of the IAM role under which EMR Serverless runs."""
    subnets: list[str] = Field([])
    """A new cluster is placed in the first. An EMR Serverless crawl needs one or more."""
    security_groups: list[str] = Field([])
    """Those of a new EMR Serverless application, or further ones for a new cluster."""
    secret: str | None = None
    """A Secrets Manager secret whose keys and values become the run's environment on AWS."""
    scheduler_role: str | None = Field(None, pattern=ROLE)
    """The ARN of the IAM role with which EventBridge starts a scheduled run."""

    @property
    def on_aws(self) -> bool:
        return self.to in (EMR, SERVERLESS)

    @property
    def is_local(self) -> bool:
        """Whether tasks run beside the driver, so that nothing need be shipped."""
        return str(self.to).partition("[")[0] == "local"

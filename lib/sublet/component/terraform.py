"""Where a Terraform root keeps its state: never under `compiled/`."""

from sublet.model.cluster import Cluster

# The model admits only letters, digits, dots and hyphens in the values that go into these.
_LOCAL = """\
terraform {{
  backend "local" {{
    path = "../../../../state/{key}"
  }}
}}
"""
_S3 = """\
# Credentials come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
terraform {{
  backend "s3" {{
    bucket       = "{bucket}"
    key          = "{key}"
    region       = "{region}"
    endpoints    = {{ s3 = "https://s3.{region}.scw.cloud" }}
    use_lockfile = true

    use_path_style              = true
    skip_credentials_validation = true
    skip_metadata_api_check     = true
    skip_region_validation      = true
    skip_requesting_account_id  = true
  }}
}}
"""


def backend(cluster: Cluster, root: str) -> str:
    scaleway, key = cluster.spec.scaleway, f"{cluster.name}/{root}.tfstate"
    if scaleway and scaleway.state_bucket:
        return _S3.format(bucket=scaleway.state_bucket, key=key, region=scaleway.region)
    return _LOCAL.format(key=key)

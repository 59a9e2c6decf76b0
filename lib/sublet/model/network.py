"""A cluster's address ranges, with Scaleway's defaults filled in."""

from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, collapse_addresses, ip_network

from sublet.spec.cluster import ClusterSpec
from sublet.spec.fields import IpRange

# Scaleway's two, then the ones that the other clouds use.
METADATA = tuple(map(ip_network, ("169.254.42.42", "fd00:42::42", "169.254.169.254", "fd00:ec2::254")))
LINK_LOCAL = tuple(map(ip_network, ("169.254.0.0/16", "fe80::/10")))
PRIVATE = tuple(map(ip_network, ("10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")))


def overlap(one: IpRange, other: IpRange) -> bool:
    return one.version == other.version and one.overlaps(other)


def within(inner: IpRange, outer: IpRange) -> bool:
    return overlap(inner, outer) and inner.prefixlen >= outer.prefixlen


@dataclass(frozen=True)
class Network:
    cni: str | None
    pods: tuple[IpRange, ...]
    services: tuple[IpRange, ...]
    nodes: tuple[IpRange, ...]
    api: tuple[IpRange, ...]
    api_ports: tuple[int, ...]
    dns: tuple[IpRange, ...]

    @classmethod
    def of(cls, cluster: ClusterSpec) -> "Network":
        spec = cluster.network

        def given_or(ranges: tuple[IpRange, ...], on_scaleway: str) -> tuple[IpRange, ...]:
            return (ip_network(on_scaleway),) if cluster.scaleway and not ranges else ranges

        return cls(
            cni=spec.cni or ("cilium" if cluster.scaleway else None),
            pods=given_or(spec.pods, "100.64.0.0/15"),
            services=given_or(spec.services, "10.32.0.0/20"),
            nodes=given_or(spec.nodes, "172.16.0.0/22"),
            api=spec.api,
            api_ports=spec.api_ports,
            dns=spec.dns,
        )

    @cached_property
    def own(self) -> list[tuple[str, IpRange]]:
        """The cluster's ranges, each with the key that states it."""
        return [(key, each) for key in ("pods", "services", "nodes", "api") for each in getattr(self, key)]

    @cached_property
    def internet(self) -> dict[str, list[str]]:
        """Each family's whole range, and what must be cut out of it to leave only the internet."""
        closed = [*PRIVATE, *LINK_LOCAL, *(each for _, each in self.own)]
        v4 = collapse_addresses(each for each in closed if isinstance(each, IPv4Network))
        v6 = collapse_addresses(each for each in closed if isinstance(each, IPv6Network))
        return {"0.0.0.0/0": list(map(str, v4)), "::/0": list(map(str, v6))}

    @cached_property
    def api_addresses(self) -> list[str]:
        """Some plugins judge a packet before the `kubernetes` Service's address is translated, some after."""
        service_addresses = [ip_network(each.network_address + 1) for each in self.services]
        return [str(each) for each in (*(self.api or self.nodes), *service_addresses)]

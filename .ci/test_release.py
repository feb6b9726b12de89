"""The counter and the file names that a version gives."""

import unittest

from release import counter_of, has_version


class Versions(unittest.TestCase):
    def test_the_counter_rises_with_the_version(self) -> None:
        versions = "0.1.999 0.2.0-rc.1 0.2.0-rc.99 0.2.0 0.2.1 0.10.0 1.0.0-rc.0 1.0.0"
        counters = [counter_of(version) for version in versions.split()]
        self.assertEqual(counters, sorted(set(counters)))
        self.assertEqual(counter_of("0.2.0"), 2_000_999)
        for version in ("0.2", "0.1000.0", "0.2.0-rc.100", "0.2.0-beta.1"):
            self.assertRaises(SystemExit, counter_of, version)

    def test_each_kind_of_file_spells_the_version_its_own_way(self) -> None:
        for version, other in (("0.2.0", "0.2.0-rc.1"), ("0.2.0-rc.1", "0.2.0")):
            for name in (
                f"petrel-{version}-x86_64-unknown-linux-gnu.tar.gz",
                f"petrel-sig-{version}.tgz",
                f"petrel-{version}.html",
                f"petrel_sig-{version.replace('-rc.', 'rc')}-cp39-abi3-win_amd64.whl",
            ):
                self.assertTrue(has_version(name, version), name)
                self.assertFalse(has_version(name, other), name)


if __name__ == "__main__":
    unittest.main()

package cgroup

import (
	"testing"

	"github.com/moby/sys/mountinfo"
	"github.com/stretchr/testify/assert"
)

func TestWhereANewGroupGoes(t *testing.T) {
	v1 := func(name, options, from string) *mountinfo.Info {
		return &mountinfo.Info{FSType: "cgroup", Mountpoint: root + "/" + name, VFSOptions: "rw," + options, Root: from}
	}
	for name, tc := range map[string]struct {
		membership string
		mounts     []*mountinfo.Info
		want       []string
	}{
		"v2": {
			membership: "0::/user.slice/session-1.scope\n",
			mounts:     []*mountinfo.Info{{FSType: "cgroup2", Mountpoint: root, Root: "/"}},
			want:       []string{root + "/new"},
		},
		"hybrid": {
			membership: "4:name=systemd:/\n3:rdma:/\n2:memory:/ci/job\n1:cpu,cpuacct:/\n0::/\n",
			mounts: []*mountinfo.Info{
				{FSType: "cgroup2", Mountpoint: root + "/unified", Root: "/"},
				v1("systemd", "xattr,name=systemd", "/"),
				v1("memory", "memory", "/"),
				v1("cpu,cpuacct", "cpu,cpuacct", "/"),
			},
			want: []string{root + "/systemd/new", root + "/memory/ci/job/new", root + "/cpu,cpuacct/new"},
		},
		"v1 in a container": {
			membership: "2:memory:/docker/abc/job\n",
			mounts:     []*mountinfo.Info{v1("memory", "memory", "/docker/abc")},
			want:       []string{root + "/memory/job/new"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, h := range parseHierarchies(tc.membership, tc.mounts) {
				got = append(got, h.dir("new"))
			}
			assert.Equal(t, tc.want, got)
		})
	}
}

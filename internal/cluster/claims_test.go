//go:build integration

package cluster_test

import (
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func (s *clusterSuite) sharing(revision int32, size string) workload.Workload {
	return s.own(fixture.Plain(revision, "{service: {}, volumes: [{name: data, mount_path: /data, storage_class: elastic, size: "+size+"}]}"))
}

func (s *clusterSuite) TestASharedVolumeIsCreatedGrownAndKept() {
	s.createStorageClass("elastic")
	s.pass(s.sharing(1, "1Gi"))
	s.Require().Len(s.claims(), 1)
	s.Equal(s.claims()[0].Name, s.deployment().Spec.Template.Spec.Volumes[0].PersistentVolumeClaim.ClaimName)

	grown := s.sharing(2, "2Gi")
	s.Empty(s.traffic.writesDuring(func() { s.pass(grown) }), "only a bound claim can grow")
	s.bind(&s.claims()[0])
	s.Equal([]string{"update PersistentVolumeClaim"}, changes(s.preview(grown, nil)))
	s.pass(grown)
	s.Equal("2Gi", s.claims()[0].Spec.Resources.Requests.Storage().String())

	s.delete(grown, false)
	s.True(s.delete(grown, false))
	s.requireConflict(s.sharing(1, "1Gi"), `volume "data" is still there from before, with 2Gi`)

	s.delete(grown, true)
	s.Empty(s.claims())
}

func (s *clusterSuite) TestAForeignClaimIsNeitherSharedNorDeleted() {
	s.createOurNamespace()
	s.createForeignClaim("data-scorer")
	w := s.sharing(1, "1Gi")

	s.requireConflict(w, `volume "data" would use PersistentVolumeClaim "data-scorer", which does not belong to this deployment`)
	s.Empty(s.traffic.writesDuring(func() { s.True(s.delete(w, true)) }))
}

func (s *clusterSuite) createForeignClaim(name string) {
	s.create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ` + name + `},
		spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
}

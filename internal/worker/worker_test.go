//go:build integration

package worker_test

import (
	"net/http"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// sql runs a statement, and returns the first column of its rows.
func (s *workerSuite) sql(statement string) []string {
	conn, err := pgx.Connect(s.ctx(), s.server.DatabaseURL)
	s.Require().NoError(err)
	defer conn.Close(s.ctx())
	rows, _ := conn.Query(s.ctx(), statement)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	s.Require().NoError(err)
	return values
}

func (s *workerSuite) countWrites() *atomic.Int32 {
	var writes atomic.Int32
	s.proxy.interfere(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if r.Method != http.MethodGet {
			writes.Add(1)
		}
		forward.ServeHTTP(w, r)
	})
	return &writes
}

// passOverAll returns when a server that has just started has looked at every
// deployment. Its queue is in order, so a later one's outcome shows that.
func (s *workerSuite) passOverAll() {
	s.put("marker", idle)
	s.until("marker", berthv1.PhaseReady, "")
}

func (s *workerSuite) TestSecondPassWritesNothing() {
	s.put("marker", starting)
	s.put("app", idle)
	s.put("slow", starting)
	s.put("train", "job: {}")
	s.complete(s.untilReleased())
	s.until("marker", berthv1.PhaseDeploying, "")
	s.until("app", berthv1.PhaseReady, "")
	s.until("slow", berthv1.PhaseDeploying, "")
	s.until("train", berthv1.PhaseSucceeded, "")
	const rowVersions = "SELECT xmin::text FROM deployments WHERE name <> 'marker' UNION ALL SELECT xmin::text FROM runs UNION ALL SELECT status::text FROM environments"
	before := s.sql(rowVersions)

	s.server.Stop()
	writes := s.countWrites()
	s.server = s.another()
	s.passOverAll()
	s.EqualValues(2, writes.Load(), "the marker's, and the stamp before it")
	s.ElementsMatch(before, s.sql(rowVersions))
}

func (s *workerSuite) TestOneServerWorksOnAnEnvironmentAndAnotherTakesOver() {
	const working = "working on the environment"
	s.untilReachable(true)
	holder, other := s.server, s.another()
	// The environment is the share of the server whose random name sorts first.
	s.eventually(func(c *assert.CollectT) {
		assert.Len(c, s.sql("SELECT holder FROM leases WHERE holder = (SELECT min(holder) FROM servers HAVING count(*) = 2)"), 1)
	})
	s.put("app", idle)
	s.until("app", berthv1.PhaseReady, "")
	if other.Logs.FilterMessage(working).Len() > 0 {
		holder, other = other, holder
	}
	before := other.Logs.FilterMessage(working).Len()

	holder.Stop()
	s.server = other
	s.put("app", starting)
	s.until("app", berthv1.PhaseDeploying, "")
	s.Equal(before+1, other.Logs.FilterMessage(working).Len())
}

func (s *workerSuite) TestPollFindsWorkThatWasNotAnnounced() {
	s.passOverAll()
	s.sql("DROP TRIGGER notify ON deployments")

	s.put("app", idle)
	s.until("app", berthv1.PhaseReady, "")
}

func (s *workerSuite) TestPollSettlesADeploymentWhileTheWatchesAreDeaf() {
	s.proxy.cutOff()
	s.untilReachable(false)
	deaf := make(chan struct{})
	s.proxy.interfere(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		forward.ServeHTTP(deafWriter{w, r.URL.Query().Has("watch"), deaf}, r)
	})
	s.put("train", "job: {}")
	job := s.untilReleased()

	close(deaf)
	s.complete(job)
	s.until("train", berthv1.PhaseSucceeded, "")
}

// A deafWriter swallows what a watch sends once the channel is closed.
type deafWriter struct {
	http.ResponseWriter
	watch bool
	deaf  <-chan struct{}
}

func (w deafWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w deafWriter) Write(p []byte) (int, error) {
	select {
	case <-w.deaf:
		if w.watch {
			return len(p), nil
		}
	default:
	}
	return w.ResponseWriter.Write(p)
}

func (s *workerSuite) TestInvariant4EmptyDatabaseChangesNothingInTheCluster() {
	s.put("app", idle)
	s.until("app", berthv1.PhaseReady, "")
	s.server.Stop()

	writes := s.countWrites()
	s.install()
	s.put("app", starting)
	s.Contains(s.until("app", berthv1.PhaseFailed, berthv1.ReasonConflict).GetMessage(), "does not belong to this deployment")
	s.put("new", idle)
	s.Contains(s.until("new", berthv1.PhaseFailed, berthv1.ReasonConflict).GetMessage(), "kubectl label")
	s.delete("app")
	s.Zero(writes.Load())
}

func (s *workerSuite) TestInvariant4DatabaseThatIsBehindLeavesNewerObjectsAlone() {
	s.put("app", idle)
	s.until("app", berthv1.PhaseReady, "")
	s.sql("CREATE TABLE backup AS SELECT generation, revision, spec, status, phase, settled FROM deployments")
	s.put("app", starting)
	s.until("app", berthv1.PhaseDeploying, "")
	s.server.Stop()

	s.sql("UPDATE deployments SET (generation, revision, spec, status, phase, settled) = (SELECT * FROM backup)")
	writes := s.countWrites()
	s.server = s.another()
	s.Contains(s.until("app", berthv1.PhaseDegraded, berthv1.ReasonConflict).GetMessage(), "as after a restore")
	s.Zero(writes.Load())
}

func (s *workerSuite) TestDeleteRemovesTheObjectsAndThenTheRow() {
	s.put("app", "stateful: {ports: [{name: http, port: 80}]}")
	s.until("app", berthv1.PhaseDeploying, "")
	s.delete("app")

	sets, err := s.admin.AppsV1().StatefulSets(s.namespace()).List(s.ctx(), metav1.ListOptions{})
	s.Require().NoError(err)
	s.Empty(sets.Items)
	services, err := s.admin.CoreV1().Services(s.namespace()).List(s.ctx(), metav1.ListOptions{})
	s.Require().NoError(err)
	s.Empty(services.Items)
	s.Equal([]string{"created", "deploying", "delete_requested", "deleted"}, s.sql("SELECT body->>'type' FROM events ORDER BY seq"))
}

func (s *workerSuite) delete(name string) {
	_, err := s.server.Deployments.DeleteDeployment(s.ctx(), &berthv1.DeleteDeploymentRequest{Project: s.project, Environment: environment, Name: name})
	s.Require().NoError(err)
	s.eventually(func(c *assert.CollectT) {
		_, err := s.get(name)
		assert.Equal(c, codes.NotFound, status.Code(err))
	})
}

func (s *workerSuite) TestADatabaseThatGoesBackUnderARunningServerPausesItsEnvironment() {
	s.put("app", idle)
	s.until("app", berthv1.PhaseReady, "")
	writes := s.countWrites()
	s.sql("UPDATE environments SET stamp = stamp - interval '1 minute'")
	s.until("app", berthv1.PhaseReady, berthv1.ReasonEnvironmentPaused)

	s.Require().NoError(s.admin.AppsV1().StatefulSets(s.namespace()).Delete(s.ctx(), "app", metav1.DeleteOptions{}))
	resumed, err := s.server.Environments.ResumeEnvironment(s.ctx(), &berthv1.ResumeEnvironmentRequest{Name: environment, PlanOnly: true})
	s.Require().NoError(err)
	s.False(resumed.GetResumed())
	s.Zero(writes.Load())

	resumed, err = s.server.Environments.ResumeEnvironment(s.ctx(), &berthv1.ResumeEnvironmentRequest{Name: environment})
	s.Require().NoError(err)
	s.True(resumed.GetResumed())
	s.eventually(func(c *assert.CollectT) {
		_, err := s.admin.AppsV1().StatefulSets(s.namespace()).Get(s.ctx(), "app", metav1.GetOptions{})
		assert.NoError(c, err)
	})
}

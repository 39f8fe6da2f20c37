//go:build integration

package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/server/servertest"
)

const ada = "email: ada@example.com"

func (f fixture) caller() *berthv1.Caller { return f.ok(req("GetCaller", "")).(*berthv1.Caller) }

func (f fixture) grants() []string {
	return each(f.caller().GetGrants(), func(g *berthv1.Grant) string { return g.GetProject() + " " + g.GetEnvironment() + " " + g.GetRole() })
}

func TestAPersonHasTheRolesOfAllMembersThatMatch(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.ok(member("user: Ada@Example.com, role: viewer"))
	f.ok(with(member("group: ml, role: deployer, environments: [staging, qa]"), "project: risk"))
	f.ok(with(member("ci: {issuer: github, claims: {email: ada@example.com}}, role: admin"), "name: jobs"))
	f.bothWays(func(t *testing.T, f fixture) {
		for claims, want := range map[string][]string{
			ada:                                  {"demo - viewer"},
			"email: ADA@example.com, groups: ml": {"demo - viewer", "risk staging deployer", "risk qa deployer"},
			"email: bo@example.com, groups: [ML, ada@example.com]": nil,
			"email: ml":               nil,
			"email: root@example.com": {"- - admin"},
			"email: bo@example.com, groups: [platform]": {"- - admin"},
		} {
			assert.Equal(t, want, f.signedIn(claims).grants(), claims)
		}
	})
}

func TestAChangeOfMembersHoldsForThoseWhoHaveSignedIn(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	person := f.signedIn(ada)
	person.refused(service(""), codes.PermissionDenied, `ada@example.com lacks the role deployer in project "demo" and environment "staging"`)
	f.ok(member("user: ada@example.com, role: deployer"))
	person.ok(service(""))
	assert.Equal(t, "ada@example.com", f.revisions()[0].GetAuthor())
	f.ok(member("user: bo@example.com, role: deployer"))
	assert.Empty(t, person.grants())
}

func TestACIJobNeedsEveryClaimOfAMember(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.ok(member("role: deployer, ci: {issuer: github, claims: {repository_id: '9007199254740993', ref: 'refs/tags/*', protected: 'true'}}"))
	f.ok(with(member("role: admin, user: ada@example.com"), "name: ada"))
	const job = "sub: release, repository_id: 9007199254740993, ref: refs/tags/v1, protected: true, aud: github"
	but := func(old, fresh string) string { return strings.Replace(job, old, fresh, 1) }

	release := f.signedIn(job + ", " + ada + ", groups: [platform]")
	assert.Equal(t, []string{"demo - deployer"}, release.grants(), "a job is never a person")
	assert.Equal(t, "github:release", release.caller().GetName())
	f.storesNothing(func() {
		for _, claims := range []string{but("993", "992"), but("993", "9930"), but("tags", "heads"), but("protected: true, ", ""), but("github", "gitlab")} {
			f.as(f.issuer.sign(claims)).refused(req("ExchangeToken", ""), codes.PermissionDenied, "no project has a member whose claims")
		}
	})
}

func TestAMisspeltCISystemIsRefused(t *testing.T) {
	f, _ := tenantsWithFakeClock(t, servertest.Options{})
	f.refused(member("role: viewer, ci: {issuer: githb, claims: {sub: someone}}"), codes.InvalidArgument, `did you mean "github"?`)
}

func TestAnExchangedTokenIsShortLivedAndMayRevokeItself(t *testing.T) {
	f, clock := tenantsWithFakeClock(t, servertest.Options{})
	f.ok(member("role: viewer, ci: {issuer: github, claims: {sub: someone}}"))
	for claims, longest := range map[string]time.Duration{ada: 12 * time.Hour, "aud: github": time.Hour} {
		holder := f.as(f.issuer.sign(claims))
		for fields, ttl := range map[string]time.Duration{"": longest, "ttl: 5m": 5 * time.Minute} {
			token := holder.ok(req("ExchangeToken", "%s", fields)).(*berthv1.CreateTokenResponse).GetToken()
			assert.Equal(t, clock.Now().Add(ttl), token.GetExpireTime().AsTime())
		}
		holder.refuseAlike(append(badExchanges, refusal{req("ExchangeToken", "ttl: %s", longest+time.Second), "ttl", "above the maximum"})...)

		session := f.signedIn(claims)
		session.refused(req("ExchangeToken", ""), codes.PermissionDenied, "takes an OIDC ID token")
		session.refused(req("RevokeToken", "name: %s", f.signedIn(claims).caller().GetToken()), codes.PermissionDenied, "lacks the role admin")
		session.ok(req("RevokeToken", "name: %s", session.caller().GetToken()))
		session.refused(req("GetCaller", ""), codes.Unauthenticated, "has been revoked")
	}
}

func TestAnIDTokenThatDoesNotCountGets401(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	otherKey, untrusted := *f.issuer, newIssuer(t, &servertest.Options{})
	otherKey.key = newKey()
	parts := strings.Split(f.issuer.sign(ada), ".")
	edited := strings.Split(f.issuer.sign("email: root@example.com"), ".")[1]
	expired := fmt.Sprintf("exp: %d", time.Now().Add(-time.Minute).Unix())

	f.storesNothing(func() {
		for name, c := range map[string]struct{ token, words string }{
			"wrong audience":     {f.issuer.sign(ada + ", aud: another"), "audience"},
			"expired":            {f.issuer.sign(ada + ", " + expired), "expired"},
			"expired job":        {f.issuer.sign("aud: github, " + expired), "expired"},
			"wrong key":          {otherKey.sign(ada), "signature"},
			"wrong key of a job": {otherKey.sign("aud: github"), "signature"},
			"edited":             {parts[0] + "." + edited + "." + parts[2], "signature"},
			"unsigned":           {"eyJhbGciOiJub25lIn0." + parts[1] + ".", "does not count"},
			"other issuer":       {untrusted.sign(ada), "trusts no issuer"},
			"no user":            {f.issuer.sign(""), `no claim "email"`},
			"unverified":         {f.issuer.sign(ada + ", email_verified: false"), "has not been verified"},
		} {
			f.as(c.token).run(name, func(t *testing.T, f fixture) {
				f.bothWays(func(_ *testing.T, f fixture) { f.refused(req("ExchangeToken", ""), codes.Unauthenticated, c.words) })
				assert.NotContains(t, f.log(), c.token)
			})
		}
	})
}

func TestAnIDTokenIsGoodForNothingButAnExchange(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f = f.as(f.issuer.sign("email: root@example.com"))
	for _, m := range methods {
		if m.Name() != "ExchangeToken" {
			f.refused(req(string(m.Name()), ""), codes.Unauthenticated, "has to be exchanged first")
		}
	}
}

func TestAStrangerIsToldWhereToSignIn(t *testing.T) {
	newTenants(t, servertest.Options{}).as("").bothWays(func(t *testing.T, f fixture) {
		_, err := f.call(req("GetCaller", ""))
		details := status.Convert(err).Details()
		require.Len(t, details, 1)
		assert.Equal(t, map[string]string{"issuer": f.issuer.URL, "client_id": "berth", "scopes": "openid email groups"},
			details[0].(interface{ GetMetadata() map[string]string }).GetMetadata())
	})
}

func TestAnIssuerThatIsAwayIs503AndStopsNoToken(t *testing.T) {
	f := newTenants(t, servertest.Options{})
	f.issuer.Close()
	f.bothWays(func(_ *testing.T, f fixture) {
		f.as(f.issuer.sign(ada)).refused(req("ExchangeToken", ""), codes.Unavailable, "identity provider cannot be reached")
		f.holding("").ok(req("GetCaller", ""))
	})
}

package platform

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

const (
	// tokenPrefix lets a secret scanner, or a person, tell what a token is for.
	tokenPrefix     = "berth_"
	defaultTokenTTL = "2160h"
	bootstrapCaller = "bootstrap"
	tokenRecheck    = 15 * time.Second
)

type callerKey struct{}

// Caller returns the name of whoever Authenticate found, or "".
func Caller(ctx context.Context) string {
	name, _ := ctx.Value(callerKey{}).(string)
	return name
}

// Authenticate returns a context that says whose token the secret is.
func (p *Platform) Authenticate(ctx context.Context, secret string) (context.Context, error) {
	if secret == "" {
		return ctx, refuse(ErrUnauthenticated, "the request has no bearer token")
	}
	if subtle.ConstantTimeCompare(hash(secret), hash(p.bootstrapToken)) == 1 {
		return context.WithValue(ctx, callerKey{}, bootstrapCaller), nil
	}
	token, err := p.store.TokenByHash(ctx, hash(secret))
	if errors.Is(err, store.ErrNotFound) {
		return ctx, refuse(ErrUnauthenticated, "the token is unknown or has been revoked")
	} else if err != nil {
		return ctx, err
	}
	if expiry := token.GetExpireTime().AsTime(); !p.clock.Now().Before(expiry) {
		return ctx, refuse(ErrUnauthenticated, "token %q expired at %s", token.GetName(), expiry.Format(time.RFC3339))
	}
	return context.WithValue(ctx, callerKey{}, token.GetName()), nil
}

// WhileValid returns a context that also ends, with the refusal as its cause,
// once a token has expired or been revoked. A stream would outlive it for ever.
// The caller must end ctx.
func (p *Platform) WhileValid(ctx context.Context, secret string) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	ticker := p.clock.NewTicker(tokenRecheck)
	go func() {
		defer ticker.Stop()
		for ctx.Err() == nil {
			select {
			case <-ticker.C():
				if _, err := p.Authenticate(ctx, secret); errors.Is(err, ErrUnauthenticated) {
					cancel(err)
				}
			case <-ctx.Done():
			}
		}
	}()
	return ctx
}

// hash needs no salt or stretching: a secret is 130 random bits, not a password.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// CreateToken creates a token, and returns its secret this once.
func (p *Platform) CreateToken(ctx context.Context, request *berthv1.CreateTokenRequest) (*berthv1.CreateTokenResponse, error) {
	if request.GetName() == bootstrapCaller {
		return nil, Invalid("name", "%q stands for the token in the server's configuration", bootstrapCaller)
	}
	now := p.now()
	token := &berthv1.Token{
		Name:       request.GetName(),
		Author:     Caller(ctx),
		CreateTime: timestamppb.New(now),
		ExpireTime: timestamppb.New(now.Add(duration(cmp.Or(request.GetTtl(), defaultTokenTTL)))),
	}
	secret := tokenPrefix + rand.Text()
	if err := p.store.CreateToken(ctx, token, hash(secret)); errors.Is(err, store.ErrExists) {
		return nil, refuse(ErrExists, "token %q already exists; revoke it, or choose another name", token.GetName())
	} else if err != nil {
		return nil, err
	}
	return &berthv1.CreateTokenResponse{Token: token, Secret: secret}, nil
}

// ListTokens returns a page of tokens.
func (p *Platform) ListTokens(ctx context.Context, request *berthv1.ListTokensRequest) (*berthv1.ListTokensResponse, error) {
	tokens, next, err := p.store.Tokens(ctx, request)
	return &berthv1.ListTokensResponse{Tokens: tokens, NextPageToken: next}, badPage(err)
}

// RevokeToken deletes a token.
func (p *Platform) RevokeToken(ctx context.Context, request *berthv1.RevokeTokenRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, missing(p.store.DeleteToken(ctx, request.GetName()), "token", request.GetName())
}

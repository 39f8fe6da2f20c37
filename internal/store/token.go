package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

type tokenRow struct {
	Name                   string `gorm:"primaryKey"`
	Hash                   []byte
	Author                 string
	CreateTime, ExpireTime time.Time
}

func (tokenRow) TableName() string { return "tokens" }

func (r *tokenRow) token() *berthv1.Token {
	return &berthv1.Token{Name: r.Name, Author: r.Author, CreateTime: timestamppb.New(r.CreateTime), ExpireTime: timestamppb.New(r.ExpireTime)}
}

// CreateToken stores a token with the hash of its secret.
func (s *Store) CreateToken(ctx context.Context, token *berthv1.Token, hash []byte) error {
	return s.db.WithContext(ctx).Create(&tokenRow{
		Name: token.GetName(), Hash: hash, Author: token.GetAuthor(),
		CreateTime: token.GetCreateTime().AsTime(), ExpireTime: token.GetExpireTime().AsTime(),
	}).Error
}

// TokenByHash returns a token, expired or not.
func (s *Store) TokenByHash(ctx context.Context, hash []byte) (*berthv1.Token, error) {
	var row tokenRow
	if err := s.db.WithContext(ctx).Take(&row, "hash = ?", hash).Error; err != nil {
		return nil, err
	}
	return row.token(), nil
}

// Tokens returns a page of tokens and the next page's token.
func (s *Store) Tokens(ctx context.Context, page Page) ([]*berthv1.Token, string, error) {
	rows, next, err := byName(func(r *tokenRow) string { return r.Name }).page(s.db.WithContext(ctx), page)
	return convert(rows, (*tokenRow).token), next, err
}

// DeleteToken deletes a token.
func (s *Store) DeleteToken(ctx context.Context, name string) error {
	return affected(s.db.WithContext(ctx).Delete(&tokenRow{}, "name = ?", name))
}

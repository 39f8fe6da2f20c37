package client

import "iter"

// A Page is the response of a list call.
type Page interface{ GetNextPageToken() string }

// Items iterates over a whole collection, fetching pages as it needs them. An
// error is the last thing that it yields. items is the page's getter, such as
// (*berthv1.ListProjectsResponse).GetProjects.
func Items[P Page, T any](items func(P) []T, fetch func(pageToken string) (P, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for token := ""; ; {
			page, err := fetch(token)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items(page) {
				if !yield(item, nil) {
					return
				}
			}
			if token = page.GetNextPageToken(); token == "" {
				return
			}
		}
	}
}

// Collect returns all the items, or the error that cut them short.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

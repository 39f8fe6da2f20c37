package pod

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Account renders the service account that Berth keeps for the deployment, or
// returns nil if it needs none. Its name never changes, as a cloud trusts it by that.
func Account(w workload.Workload) *corev1.ServiceAccount {
	identity := w.Spec().GetIdentity()
	annotations := map[string]string{
		"eks.amazonaws.com/role-arn":        identity.GetAwsRoleArn(),
		"iam.gke.io/gcp-service-account":    identity.GetGcpServiceAccount(),
		"azure.workload.identity/client-id": identity.GetAzureClientId(),
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	// A Spark driver has rights that the namespace's default account must not get.
	if identity.GetServiceAccount() != "" || len(annotations) == 0 && w.Spec().GetSpark() == nil {
		return nil
	}
	account := &corev1.ServiceAccount{ObjectMeta: w.Meta(w.Deployment.GetName())}
	account.Annotations = annotations
	return account
}

func identify(template *corev1.PodTemplateSpec, w workload.Workload) {
	template.Spec.ServiceAccountName = w.Spec().GetIdentity().GetServiceAccount()
	if account := Account(w); account != nil {
		template.Spec.ServiceAccountName = account.Name
		// The clouds' webhooks read the account only when a pod is created.
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "berth.dev/identity", workload.Hash(account.Annotations))
	}
	if w.Spec().GetIdentity().GetAzureClientId() != "" {
		template.Labels["azure.workload.identity/use"] = "true"
	}
}

//go:build scale

package scale

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	policy "k8s.io/api/policy/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"waypost/cmd/waypost/server"
	"waypost/internal/app"
	"waypost/internal/clicks/shipper"
	"waypost/internal/core/settings"
	"waypost/redirect"
)

const (
	chart          = deployDir + "/helm/waypost"
	requiredValues = "apiURL=https://app.example,shortURL=https://go.example,mailFrom=links@app.example," +
		"images.waypost=a,images.redirect=b,serve.trustedProxies=10.0.0.0/8,redirect.trustedProxies=none," +
		"backup.url=s3://backups"
	everyValue = requiredValues + ",serve.ingress.enabled=true,geoipClaim=geoip,serve.autoscaling.enabled=false," +
		"backup.credentialsSecret=bucket,backup.claim=backups,redirect.tls=true," +
		"serve.secretKeys={DATABASE_URL,REDIS_URL,SECRET_KEY,BACKUP_KEY,INGEST_TOKEN,SMTP_URL,CLICKHOUSE_URL}," +
		"serve.settings.CLICKHOUSE_CLUSTER=main," +
		"redirect.secretKeys={REDIRECT_REDIS_URL,VISITOR_KEY,CERTIFICATE_KEY}"
	regionValues = "apiURL=https://app.example,images.waypost=a,images.redirect=b,redirect.trustedProxies=none," +
		"region.name=west,region.redirectOnly=true"
	cdnValues = requiredValues + ",settings.CACHING_MODE=cdn"
)

// podsIn decodes each object strictly, as Kubernetes' own type for it.
func podsIn(t *testing.T, rendered string) (pods []core.PodTemplateSpec) {
	t.Helper()
	for document := range strings.SplitSeq(strings.TrimPrefix(rendered, "---\n"), "\n---\n") {
		var kind meta.TypeMeta
		require.NoError(t, yaml.Unmarshal([]byte(document), &kind))
		object := map[string]any{
			"apps/v1 Deployment": &apps.Deployment{}, "apps/v1 StatefulSet": &apps.StatefulSet{},
			"batch/v1 Job": &batch.Job{}, "v1 Service": &core.Service{},
			"networking.k8s.io/v1 Ingress":           &networking.Ingress{},
			"policy/v1 PodDisruptionBudget":          &policy.PodDisruptionBudget{},
			"autoscaling/v2 HorizontalPodAutoscaler": &autoscaling.HorizontalPodAutoscaler{},
		}[kind.APIVersion+" "+kind.Kind]
		require.NotNil(t, object, document)
		require.NoError(t, yaml.UnmarshalStrict([]byte(document), object), document)
		switch workload := object.(type) {
		case *apps.Deployment:
			pods = append(pods, workload.Spec.Template)
		case *batch.Job:
			pods = append(pods, workload.Spec.Template)
		case *apps.StatefulSet:
			pod := &workload.Spec.Template.Spec
			for _, claim := range workload.Spec.VolumeClaimTemplates {
				pod.Volumes = append(pod.Volumes, core.Volume{Name: claim.Name})
			}
			pods = append(pods, workload.Spec.Template)
		}
	}
	return pods
}

// variablesOf makes a file for each secret that is really mounted where the container's settings say.
func variablesOf(t *testing.T, pod core.PodSpec, container core.Container) map[string]string {
	t.Helper()
	mounted, variables := map[string]core.Volume{}, map[string]string{}
	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(pod.Volumes, func(v core.Volume) bool { return v.Name == mount.Name })
		require.GreaterOrEqual(t, i, 0, mount.Name)
		mounted[mount.MountPath] = pod.Volumes[i]
	}
	password := ":" + rand.Text() + "@store.example"
	for _, variable := range container.Env {
		if variable.ValueFrom != nil {
			continue
		}
		if variables[variable.Name] = strings.ReplaceAll(variable.Value, "$(POD)",
			"pod-0"); strings.HasSuffix(variable.Name, "_DIR") && variable.Value != "none" {
			require.Contains(t, mounted, variable.Value)
		}
		if !strings.HasSuffix(variable.Name, "_FILE") {
			continue
		}
		dir, key := path.Split(variable.Value)
		require.Contains(t, mounted[path.Clean(dir)].Secret.Items, core.KeyToPath{Key: key, Path: key})
		secret, isURL := map[string]string{
			"DATABASE_URL": "postgres://app" + password + "/app", "REDIS_URL": "redis://app" + password,
			"REDIRECT_REDIS_URL": "redis://node" + password, "SMTP_URL": "smtp://app" + password,
			"CLICKHOUSE_URL": "https://app" + password, "REDIRECT_REPLICA_URL": "postgres://node" + password + "/app",
		}[key]
		if !isURL {
			secret = rand.Text() + rand.Text()
		}
		variables[variable.Name] = filepath.Join(t.TempDir(), key)
		require.NoError(t, os.WriteFile(variables[variable.Name], []byte(secret), 0o600))
	}
	return variables
}

func TestEachWorkloadOfTheChartWouldStart(t *testing.T) {
	t.Parallel()
	direct := []string{"migrate migrate", "redirect redirect", "redirect ship", "serve serve"}
	behindCDN := []string{"migrate migrate", "redirect redirect", "cdn-logs ship", "serve serve"}
	known := slices.Concat(settings.Names[server.Settings](), settings.Names[shipper.Settings](),
		settings.Names[redirect.Settings]())
	for values, want := range map[string][]string{
		regionValues: {"redirect redirect", "redirect ship"},
		regionValues + ",settings.CACHING_MODE=cdn": {"redirect redirect", "redirect ship"},
		requiredValues: direct, everyValue: direct, cdnValues + ",cdnLogs.claim=logs": behindCDN,
		cdnValues + ",cdnLogs.source=:s3:logs,cdnLogs.credentialsSecret=logs": append([]string{"cdn-logs mirror"},
			behindCDN...),
	} {
		outputOf(t, "", "", "helm", "lint", "--strict", chart, "--set", values)
		var running []string
		for _, pod := range podsIn(t, outputOf(t, "", "", "helm", "template", "links", chart, "--set", values)) {
			for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
				running = append(running, pod.Labels["app.kubernetes.io/component"]+" "+container.Name)
				variables := variablesOf(t, pod.Spec, container)
				accept, ours := map[string]func(*testing.T, map[string]string){
					"serve": requireAccepted[server.Settings], "migrate": requireAccepted[app.Settings],
					"ship": requireAccepted[shipper.Settings], "redirect": requireAccepted[redirect.Settings],
				}[container.Name]
				if !ours {
					continue
				}
				accept(t, variables)
				for name := range variables {
					require.Contains(t, known, strings.TrimSuffix(name, "_FILE"))
				}
			}
		}
		require.ElementsMatch(t, want, running, values)
	}
}

func TestTheChartAsksForWhatItNeedsAndKeepsThePlanesApart(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"serve.trustedProxies", "redirect.trustedProxies", "backup.url", "cdnLogs.source"} {
		said, err := exec.CommandContext(t.Context(), "helm", "template", chart, "--set",
			cdnValues+",cdnLogs.source=logs,"+value+"=").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(said), value+" is required")
	}
	nodes := outputOf(t, "", "", "helm", "template", chart, "--set", everyValue,
		"--show-only", "templates/redirect.yaml")
	require.NotRegexp(t, `waypost-management|DATABASE_URL|WAYPOST_REDIS_URL|SECRET_KEY|BACKUP|bucket`, nodes)
}

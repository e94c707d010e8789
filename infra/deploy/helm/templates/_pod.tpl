{{/* Each of these takes a dict: `root` is the chart's context, and `part` a service's name or "migrate". */}}

{{- define "freshet.name" -}}
{{ .root.Release.Name | trunc 50 | trimSuffix "-" }}-{{ .part }}
{{- end }}

{{- define "freshet.selector" -}}
app.kubernetes.io/name: freshet
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .part }}
{{- end }}

{{- define "freshet.labels" -}}
{{ include "freshet.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "freshet.pod" -}}
{{- $values := .root.Values -}}
automountServiceAccountToken: false
{{- /* A Service named freshet would otherwise set FRESHET_PORT to an address. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "nodeSelector" "tolerations" "affinity" }}
{{- with get $values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
volumes: {{ prepend $values.volumes (dict "name" "tmp" "emptyDir" dict) | toJson }}
{{- end }}

{{/* This one also takes `own`: the part's values, with its `resources` and `settings`. */}}
{{- define "freshet.container" -}}
{{- $values := .root.Values -}}
{{- $repository := required "Set image.repository to where you pushed freshet's image." $values.image.repository -}}
name: {{ .part }}
image: {{ printf "%s:%s" $repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
envFrom:
  - secretRef: { name: {{ quote $values.existingSecret }} }
env:
  - { name: FRESHET_HOST, value: "0.0.0.0" }
  - { name: FRESHET_PORT, value: "8470" }
  {{- range $name, $value := mergeOverwrite (deepCopy $values.settings) (.own.settings | default dict) }}
  {{- /* As JSON, or a million would be written 1e+06. */}}
  - { name: {{ quote $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | toJson }} }
  {{- end }}
resources: {{ toJson .own.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
volumeMounts: {{ prepend $values.volumeMounts (dict "name" "tmp" "mountPath" "/tmp") | toJson }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

# Runs envcheck and ctxbench on every host of an inventory, collects their documents, and leaves
# nothing behind. docs/guide/many-hosts.md lists the variables.
#
#   make static
#   ansible-playbook -i inventory packaging/ansible/measure.yml -e 'ctxbench_options="--cpus 6"'
#   ansible-playbook -i inventory packaging/ansible/measure.yml -e ctxbench_policy=site.ini
---
- name: Check and measure the hosts
  hosts: all
  gather_facts: false

  # A play's own variables would override the inventory's, so these only supply defaults.
  vars:
    # Ansible would look for a relative path beside the playbook, and sudo drops $PWD.
    programs_dir: "{{ ctxbench_programs | default('build/static/bin') | expanduser | realpath }}"
    results_dir: "{{ ctxbench_results | default(dated_dir) | expanduser | realpath }}"
    has_policy: "{{ ctxbench_policy | default('') | length > 0 }}"
    policy_file: "{{ ctxbench_policy | expanduser | realpath }}"
    policy_option: "{{ '--policy policy.ini' if has_policy else '' }}"
    subcommand: "{{ 'validate' if has_policy else 'run' }}"
    # Measuring takes a CPU for seconds, so the host's owner must name one, or give a policy.
    measures: "{{ has_policy or '--cpus' in ctxbench_options | default('') }}"
    jobs: "{{ all_jobs if measures else all_jobs[:1] }}"
    all_jobs:
      - name: envcheck
        command: "./envcheck {{ policy_option }} {{ envcheck_options | default('') }}"
      - name: "{{ subcommand }}"
        command: >-
          ./ctxbench {{ subcommand }} {{ policy_option }} {{ ctxbench_options | default('') }}

  tasks:
    - name: Name the results after this moment
      ansible.builtin.set_fact:
        dated_dir: "build/hosts/{{ now(utc=true, fmt='%Y-%m-%dT%H%M%SZ') }}"
      run_once: true

    - name: Look for the programs
      ansible.builtin.assert:
        that: (programs_dir ~ '/ctxbench') is file and (programs_dir ~ '/envcheck') is file
        fail_msg: "No programs in {{ programs_dir }}: run 'make static', or set ctxbench_programs"
        quiet: true

    - name: Look for the policy
      ansible.builtin.assert:
        that: policy_file is file
        fail_msg: "No policy at {{ policy_file }}: 'envcheck policy' writes one"
        quiet: true
      when: has_policy

    # Hardened hosts mount /tmp with noexec.
    - name: Make a private folder
      ansible.builtin.tempfile:
        state: directory
        path: "{{ ctxbench_work_dir | default('~') }}"
        prefix: ctxbench.
      register: work

    - name: Work in it
      block:
        - name: Copy the programs
          ansible.builtin.copy:
            src: "{{ programs_dir }}/{{ item }}"
            dest: "{{ work.path }}/{{ item }}"
            mode: "0700"
          loop: [envcheck, ctxbench]

        - name: Copy the policy
          ansible.builtin.copy:
            src: "{{ policy_file }}"
            dest: "{{ work.path }}/policy.ini"
            mode: "0600"
          when: has_policy

        # Status 1 is a finding and 3 is inconclusive: both are results.
        - name: Check and measure
          ansible.builtin.command:
            cmd: "{{ item.command }} -o {{ item.name }}.json"
            chdir: "{{ work.path }}"
          loop: "{{ jobs }}"
          loop_control:
            label: "{{ item.command }}"
          register: job
          changed_when: false
          failed_when: job.rc not in [0, 1, 3]
          throttle: "{{ ctxbench_at_once | default(0) }}"

      always:
        # A command that fails may still have saved what it measured.
        - name: Collect the documents
          ansible.builtin.fetch:
            src: "{{ work.path }}/{{ item.name }}.json"
            dest: "{{ results_dir }}/{{ item.name }}/{{ inventory_hostname }}.json"
            flat: true
            fail_on_missing: false
          loop: "{{ jobs }}"
          loop_control:
            label: "{{ item.name }}"

        - name: Remove the folder
          ansible.builtin.file:
            path: "{{ work.path }}"
            state: absent

    - name: Say how to read them
      ansible.builtin.debug:
        msg: "ctxbench show {{ results_dir | quote }}/{{ (jobs | last).name }}/*.json"
      run_once: true

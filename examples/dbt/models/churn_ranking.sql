{{ sqlgain.rank(ref('customers'), target='status') }}
